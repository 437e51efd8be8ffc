/* The facts of miss groups that take a pass over all accesses: their spacing, strides, line use and reuse. */
#ifndef REDUCE_DATA_MISS_PATTERNS_H
#define REDUCE_DATA_MISS_PATTERNS_H

#include "reduce/data/miss_groups.h"

/* Fills the members of each group from `queue_cycles_moved` on. */
void miss_patterns_measure(struct analysis *analysis, struct miss_groups *groups);

#endif
