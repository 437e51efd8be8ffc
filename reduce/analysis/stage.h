/* An instruction's stages, and the last-arriving input of each: as recorded, or else the latest one that the trace
 * shows. */
#ifndef REDUCE_ANALYSIS_STAGE_H
#define REDUCE_ANALYSIS_STAGE_H

#include "reduce/analysis/analysis.h"
#include "reduce/analysis/cause.h"

/* SEND and RELEASE are those of a committed store's drain. */
enum stage {
    STAGE_FETCH,
    STAGE_DISPATCH,
    STAGE_ISSUE,
    STAGE_WRITEBACK,
    STAGE_COMMIT,
    STAGE_SEND,
    STAGE_RELEASE,
    STAGE_COUNT
};

/* The columns of an instruction that hold a stage's cycle, bound and source; -1 where it has none. */
struct stage_columns {
    int cycle, bound, source;
};

extern const struct stage_columns stage_columns[STAGE_COUNT];

/* Whose input it is: the instruction's own, the previous one's, or that of the one in the stage's source column. */
enum bound_origin { ORIGIN_SOURCE, ORIGIN_SELF, ORIGIN_PREVIOUS };

struct bound_traits {
    enum bound_origin origin;
    bool same_stage;  /* the input is the waiting stage itself, of the previous instruction */
    enum stage from;  /* else, and unless it is the instruction's own: the stage at which the input starts */
    enum cause cause; /* and what the cycles from there are called */
};

extern const struct bound_traits bound_traits[BOUND_COUNT];

struct stage_input {
    enum bound bound;
    struct instruction source; /* the instruction itself for BOUND_PIPELINE; may be outside the trace */
    /* The most cycles that the input accounts for; a longer distance has no recorded reason. */
    int64_t explained_cycles;
};

/* For fetch, dispatch, issue and commit. The source is never younger than the instruction, so a walk ends. */
struct stage_input stage_last_input(struct analysis *analysis, struct instruction at, enum stage stage);
/* For fetch to commit. A stage that the source leaves out takes the cycle of the one before it. */
int64_t stage_cycle(struct mfir *mfir, struct instruction at, enum stage stage);

#endif
