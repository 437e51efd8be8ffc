/* A directory of files with which Icarus Verilog and OpenSTA check a core's netlist. docs/clock.md lists them. */
#ifndef SIM_NETLIST_BUNDLE_H
#define SIM_NETLIST_BUNDLE_H

#include "sim/inorder/config.h"

/* The clock in the constraints and the testbench is the configuration's period, which must not be PERIOD_AUTO. */
bool bundle_write(const struct inorder_config *config, const char *directory, struct error *err);

#endif
