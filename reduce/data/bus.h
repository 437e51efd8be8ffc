/* How busy DRAM's bus is over a window. */
#ifndef REDUCE_DATA_BUS_H
#define REDUCE_DATA_BUS_H

#include "reduce/analysis/analysis.h"
#include "sim/machine/machine.h"

/* The caller frees it. */
struct bus_use *bus_use_create(struct analysis *analysis, const struct machine *machine);
/* The share of the time around `cycle` in which the bus moved lines, for reads and write-backs. */
double bus_use_at(const struct bus_use *use, int64_t cycle);

#endif
