/* Replay has no DRAM banks or bus, so the time that they need bounds its gains afterwards. */
#ifndef REDUCE_WHATIF_BANDWIDTH_H
#define REDUCE_WHATIF_BANDWIDTH_H

#include "compiler/mfir/reader.h"
#include "sim/machine/machine.h"

/* About the fewest cycles in which DRAM could serve the window's requests, if they were always waiting. */
double bandwidth_least_cycles(struct mfir *mfir, const struct machine *machine);

#endif
