/* What a run's tables add up to: the judgement that `diagnose` puts in words and the module `diagnosis` in a row. */
#ifndef REDUCE_ANALYSIS_VERDICT_H
#define REDUCE_ANALYSIS_VERDICT_H

#include "reduce/analysis/critical_path.h"

enum verdict_kind {
    VERDICT_EMPTY,   /* no cycle of the critical path passes the filter */
    VERDICT_HEALTHY, /* the core runs near its limit */
    VERDICT_SINGLE,
    VERDICT_TIE,
};

/* One cause, and where most of it is. */
struct finding {
    enum cause cause;
    int64_t cycles;
    int64_t function_pc, function_cycles; /* the function with most of them */
    int64_t pc, pc_cycles;                /* that function's instruction with most */
    int64_t instructions;                 /* how many share the cause */
};

struct verdict {
    enum verdict_kind kind;
    struct finding findings[CAUSE_COUNT]; /* largest first */
    size_t finding_count;
    const struct table *tma, *symptoms, *chain;
    size_t top_node, binding_hop; /* rows of `tma` and `chain`, where those have any */
};

/* Fills only the findings, of a verdict that is zero but perhaps for its tables. */
void verdict_find_causes(struct analysis *analysis, struct verdict *verdict);
bool verdict_reach(struct analysis *analysis, struct verdict *verdict, struct error *err);

#endif
