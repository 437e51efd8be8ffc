/* The backward walk over last-arriving inputs, of which `causes` sums the whole and `chain` shows a part. */
#ifndef REDUCE_ANALYSIS_PATH_H
#define REDUCE_ANALYSIS_PATH_H

#include "reduce/analysis/cause.h"
#include "reduce/analysis/stage.h"

struct step {
    struct instruction at; /* where the walk is */
    enum stage stage;
    int64_t pc; /* the instruction that is charged: this one, or the branch that it was fetched after */
    enum cause cause;
    struct interval cycles;     /* clipped; may be empty, and then `pc` and `seq` may be MFIR_NULL */
    struct instruction charged; /* where the instruction at `pc` is stored */
    int64_t seq;                /* and its number */
    enum bound bound;           /* the input of `stage` that the step follows, or BOUND_COUNT for a wait of its own */
};

/* False ends the walk. */
typedef bool step_visitor(void *context, const struct step *step);

/* Walks back from a stage of `start` and visits steps that cover each cycle of `limits` exactly once. The stage must
 * not be later than `limits` by more than its own inputs explain; what lies after it is `pipeline`. */
void path_walk(struct analysis *analysis, struct instruction start, enum stage stage, struct interval limits,
               step_visitor *visit, void *context);
/* The stage of its source at which an input of `stage` starts. */
enum stage path_input_stage(struct mfir *mfir, enum bound bound, enum stage stage, struct instruction source);
/* Adds a note if the walk has to infer some inputs from the times of stages. */
void path_note_inference(const struct analysis *analysis, struct table *table);

#endif
