/* A squash epoch: one misprediction of a retired branch, and the wrong path that was fetched behind it. */
#ifndef REDUCE_ANALYSIS_EPOCHS_H
#define REDUCE_ANALYSIS_EPOCHS_H

#include "reduce/analysis/analysis.h"

struct epoch {
    int64_t seq, pc, cause; /* of the branch */
    int64_t cycle;          /* of the squash */
    int64_t end_seq;        /* the next instruction to retire */
    /* The wrong path, with what its own branches threw away. An instruction gets as far as its first micro-op. */
    int64_t fetched, dispatched, issued, loads, calls, returns;
    int64_t micro_ops; /* that were fetched */
};

typedef void epoch_visitor(void *context, const struct epoch *epoch);

/* Visits the epochs of the window's branches in order. False, with a note, if the source marks no mispredictions. */
bool epochs_visit(struct analysis *analysis, struct table *table, epoch_visitor *visit, void *context);
/* True, with a note, for such a source. */
bool epochs_lacking(const struct analysis *analysis, struct table *table);

#endif
