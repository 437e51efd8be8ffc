/* What retired in the window, at each address. */
#ifndef REDUCE_ANALYSIS_RETIREMENTS_H
#define REDUCE_ANALYSIS_RETIREMENTS_H

#include "reduce/analysis/weighting.h"

enum {
    RETIREMENTS_INSTRUCTIONS,
    RETIREMENTS_MICRO_OPS,
    RETIREMENTS_MISPREDICTED,
    RETIREMENTS_FUNCTION,
    RETIREMENTS_VALUES
};

/* The key is an address. The counts are weighted, and not yet scaled; the function is given by its first address. */
const struct tally *retirements_by_pc(struct run_view *view, struct error *err);

#endif
