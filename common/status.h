/* The status of a run, as result.json names it. */
#ifndef COMMON_STATUS_H
#define COMMON_STATUS_H

#include "common/vocabulary.h"
#include <stdbool.h>

/* clang-format off */
#define STATUS_WORDS(X) \
    X(STATUS_PENDING, "pending") X(STATUS_PASSED, "passed") X(STATUS_REGION, "region") X(STATUS_PREFIX, "prefix") \
    X(STATUS_FAILED, "failed") X(STATUS_UNSUPPORTED, "unsupported") X(STATUS_MISMATCH, "mismatch") \
    X(STATUS_DEADLOCK, "deadlock") X(STATUS_TIMING_VIOLATION, "timing-violation") \
    X(STATUS_CYCLE_LIMIT, "cycle-limit") X(STATUS_INSTRUCTION_LIMIT, "instruction-limit") \
    X(STATUS_EVENT_LIMIT, "event-limit") X(STATUS_OUTPUT_LIMIT, "output-limit") \
    X(STATUS_MEMORY_LIMIT, "memory-limit") X(STATUS_TIMEOUT, "timeout") X(STATUS_CRASHED, "crashed") \
    X(STATUS_INTERRUPTED, "interrupted") X(STATUS_IO_ERROR, "io-error")
enum status { STATUS_WORDS(WORD_CONSTANT) STATUS_COUNT };
/* clang-format on */

extern const struct vocabulary status_words;

/* The limits that a run's budget can state. */
enum limit {
    LIMIT_NONE,
    LIMIT_CYCLES,
    LIMIT_EVENTS,
    LIMIT_INSTRUCTIONS,
    LIMIT_OUTPUT_MIB,
    LIMIT_ALLOCATION_MIB,
    LIMIT_SECONDS,
    LIMIT_COUNT
};

struct status_traits {
    bool good;        /* only these runs enter an aggregate */
    bool success;     /* it is what the user asked for or allowed, so the exit status is 0 */
    bool unfinished;  /* work is left */
    bool retried;     /* the host was at fault, so the next launch tries again */
    enum limit limit; /* the one that the run reached; it is tried again once that is raised */
};

extern const struct status_traits status_traits[STATUS_COUNT];

static inline bool status_is_good(enum status status)
{
    return status_traits[status].good;
}

static inline bool status_is_success(enum status status)
{
    return status_traits[status].success;
}

#endif
