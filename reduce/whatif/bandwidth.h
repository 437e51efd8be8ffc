/* Replay times only the right path's reads of DRAM, so the time that all its traffic needs bounds the gains. */
#ifndef REDUCE_WHATIF_BANDWIDTH_H
#define REDUCE_WHATIF_BANDWIDTH_H

#include "compiler/mfir/reader.h"
#include "sim/machine/machine.h"

/* About the fewest cycles in which DRAM could serve the window's requests, if they were always waiting. */
double bandwidth_least_cycles(struct mfir *mfir, const struct machine *machine);

#endif
