/* What retired in the window, at each address. */
#ifndef REDUCE_ANALYSIS_RETIREMENTS_H
#define REDUCE_ANALYSIS_RETIREMENTS_H

#include "reduce/analysis/analysis.h"

enum { RETIREMENTS_ALL, RETIREMENTS_MISPREDICTED, RETIREMENTS_COUNTERS };

/* The key is an address. */
const struct tally *retirements_by_pc(struct analysis *analysis);

#endif
