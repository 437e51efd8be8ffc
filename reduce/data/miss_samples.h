/* The facts of miss groups that come from the requests of sampled misses: their classes, evictors and DRAM's load. */
#ifndef REDUCE_DATA_MISS_SAMPLES_H
#define REDUCE_DATA_MISS_SAMPLES_H

#include "reduce/data/miss_groups.h"

/* Fills each group's `samples`, and what `groups` says of a cold start. `machine` may be null. */
void miss_samples_read(struct analysis *analysis, const struct machine *machine, struct miss_groups *groups);

#endif
