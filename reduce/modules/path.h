/* The backward walk over last-arriving inputs, of which `causes` sums the whole and `chain` shows a part. */
#ifndef REDUCE_MODULES_PATH_H
#define REDUCE_MODULES_PATH_H

#include "reduce/modules/analysis.h"

/* X(constant, name, what the time is spent on). MEMORY and UNKNOWN arise only where the source does not say more. */
/* clang-format off */
#define CAUSES(X) \
    X(CAUSE_EXECUTE, "execute", "executing operations that depend on each other") \
    X(CAUSE_PORT, "port", "waiting for a free execution unit") \
    X(CAUSE_L1D, "l1d", "accesses that hit the L1D") \
    X(CAUSE_L2, "l2", "misses in the L1D that the L2 serves") \
    X(CAUSE_LLC, "llc", "misses that the last-level cache serves") \
    X(CAUSE_DRAM, "dram", "misses that go all the way to DRAM") \
    X(CAUSE_DRAM_QUEUE, "dram-queue", "queueing in the DRAM controller") \
    X(CAUSE_MSHR, "mshr", "waiting for a free MSHR") \
    X(CAUSE_STORE_FORWARD, "store-forward", "passing data from stores to loads") \
    X(CAUSE_MEMORY_ORDER, "memory-order", "keeping loads behind older stores") \
    X(CAUSE_MISPREDICT, "mispredict", "recovering from mispredicted branches") \
    X(CAUSE_ICACHE, "icache", "instruction cache misses") \
    X(CAUSE_FETCH, "fetch", "fetching instructions, a group a cycle") \
    X(CAUSE_WINDOW, "window", "reusing entries of the ROB, the queues or the register files") \
    X(CAUSE_SERIALIZE, "serialize", "instructions that must run alone") \
    X(CAUSE_PIPELINE, "pipeline", "the pipeline's own depth and width") \
    X(CAUSE_BEFORE_WINDOW, "before-window", "work that began before the window") \
    X(CAUSE_MEMORY, "memory", "loads, at a level that the trace does not name") \
    X(CAUSE_UNKNOWN, "unknown", "waits for which the trace gives no reason")
#define CAUSE_CONSTANT(constant, ...) constant,
enum cause { CAUSES(CAUSE_CONSTANT) CAUSE_COUNT };
/* clang-format on */

extern const struct vocabulary cause_words;
const char *cause_phrase(enum cause cause);
enum cause cause_of_level(int64_t level);

/* SEND and RELEASE are those of a committed store's drain. */
enum stage { STAGE_FETCH, STAGE_DISPATCH, STAGE_ISSUE, STAGE_WRITEBACK, STAGE_COMMIT, STAGE_SEND, STAGE_RELEASE };

struct step {
    struct instruction at; /* where the walk is */
    enum stage stage;
    int64_t pc; /* the instruction that is charged: this one, or the branch that it was fetched after */
    enum cause cause;
    struct interval cycles; /* clipped; may be empty */
};

/* False ends the walk. */
typedef bool step_visitor(void *context, const struct step *step);

/* Walks back from a stage of `start` and visits steps that cover each cycle of `limits` exactly once. The stage must
 * not be later than `limits` by more than its own inputs explain; what lies after it is `pipeline`. */
void path_walk(struct analysis *analysis, struct instruction start, enum stage stage, struct interval limits,
               step_visitor *visit, void *context);
/* The stage of its source at which an input of `stage` starts. */
enum stage path_input_stage(enum bound bound, enum stage stage);
/* Adds a note if the walk has to infer some inputs from the times of stages. */
void path_note_inference(const struct analysis *analysis, struct table *table);

#endif
