/* A netlist in the formats of other tools. Each function returns a text that the caller frees. */
#ifndef SIM_NETLIST_EXPORT_H
#define SIM_NETLIST_EXPORT_H

#include "sim/netlist/netlist.h"

/* One module of instances and wires alone, so that a timing analyser reads it too. */
char *export_verilog(const struct netlist *n);
/* What each gate and cell does, with its delay, for a Verilog simulator. */
char *export_verilog_cells(const struct netlist *n);
/* The gates' delays and the cells' contracts, with the latest or the earliest figures. A tick is written as 1 ns. */
char *export_liberty(const struct netlist *n, bool latest);
/* The clock, and the contract of the boundary. */
char *export_constraints(const struct netlist *n, unsigned period_ticks);

#endif
