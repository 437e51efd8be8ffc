/* Two runs' critical paths, side by side. */
#ifndef REDUCE_ANALYSIS_DIFFERENCE_H
#define REDUCE_ANALYSIS_DIFFERENCE_H

#include "reduce/analysis/module.h"

/* The change in cycles from `before` to `after`, by cause and function. The caller destroys it. */
struct table *difference_table(struct analysis *before, struct analysis *after, struct error *err);

#endif
