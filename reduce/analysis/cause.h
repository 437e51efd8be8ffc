/* What a cycle of the critical path can be spent on. */
#ifndef REDUCE_ANALYSIS_CAUSE_H
#define REDUCE_ANALYSIS_CAUSE_H

#include "common/vocabulary.h"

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

/* In words: what the time is spent on, and a sentence or two on why it is lost. */
struct cause_explanation {
    const char *phrase, *mechanism;
};

struct cause_explanation cause_explain(enum cause cause, bool in_order);

#endif
