/* The causes on the critical path of a window or a weighted whole, and where most of each lies. Cycles are weighted
 * sums here: the view's scale turns them into its counts. */
#ifndef REDUCE_ANALYSIS_TOP_CAUSES_H
#define REDUCE_ANALYSIS_TOP_CAUSES_H

#include "reduce/analysis/critical_path.h"

struct top_cause {
    enum cause cause;
    int64_t cycles;
    size_t region;                        /* the region with most of them */
    int64_t function_pc, function_cycles; /* the function with most */
    int64_t pc, pc_cycles;                /* that function's instruction with most */
    size_t pc_region;                     /* a region in which that instruction has some */
    int64_t instructions;                 /* how many share the cause */
};

struct top_causes {
    struct top_cause at[CAUSE_COUNT]; /* largest first */
    size_t count;
};

/* Of the instructions that --function and --pc let through; or, unless `only_pc` is null, of that one. */
bool top_causes_collect(struct run_view *view, const int64_t *only_pc, struct top_causes *causes, struct error *err);

#endif
