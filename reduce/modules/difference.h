/* Two runs' critical paths, side by side. */
#ifndef REDUCE_MODULES_DIFFERENCE_H
#define REDUCE_MODULES_DIFFERENCE_H

#include "reduce/analysis/run_view.h"

/* The change in cycles from `before` to `after`, by cause and function. The caller destroys it. */
struct table *difference_table(struct run_view *before, struct run_view *after, struct error *err);

#endif
