/* The last-arriving input of an instruction's stage: as recorded, or else the latest one that the trace shows. */
#ifndef REDUCE_MODULES_INPUT_H
#define REDUCE_MODULES_INPUT_H

#include "reduce/modules/path.h"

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
