/* What a view keeps between calls; only for run_view.c and weighting.c. */
#ifndef REDUCE_ANALYSIS_RUN_VIEW_STATE_H
#define REDUCE_ANALYSIS_RUN_VIEW_STATE_H

#include "reduce/analysis/weighting.h"

struct run_view_state {
    struct analysis *analysis; /* of the single window, or of the region that was last used */
    size_t open_region;
    bool borrowed;
    struct table *caveats; /* of all regions, as notes; null until they have been surveyed */
    struct tally *sites;   /* an address, and the first region that describes it */
    struct table_cache tables;
    struct memos memos;
    struct view_pass_result {
        run_view_pass *pass;
        struct tally *tally;
    } * passes;
    size_t pass_count, pass_capacity;
};

#endif
