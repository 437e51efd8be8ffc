/* Follows the retired instructions through the calling-context tree, with a stack of the calls that have yet to return.
 */
#ifndef REDUCE_CONTEXT_TRACKER_H
#define REDUCE_CONTEXT_TRACKER_H

#include "reduce/context/tree.h"

/* Deeper calls are only counted, and their returns find their contexts by function. */
enum { LIMIT_OPEN_CALLS = 1024 };

struct open_call {
    int64_t pc, context; /* the caller's */
};

/* A copy of its first tracker_bytes continues as the original would. */
struct tracker {
    int64_t context;
    int64_t pc, control;      /* of the last instruction */
    uint64_t first_pc, bytes; /* the code that is known to be the same function's */
    bool started;
    bool ends_signal; /* the last instruction was of the code that a signal handler returns to */
    bool lost;        /* control went to a function that was not on the stack, as to another coroutine */
    size_t depth;
    struct open_call calls[LIMIT_OPEN_CALLS];
};

enum transition {
    TRANSITION_OTHER,
    TRANSITION_CALL,      /* also a tail call */
    TRANSITION_UNDERFLOW, /* a return to a caller that the stack at the start did not have */
};

size_t tracker_bytes(const struct tracker *tracker);
/* Starts on a call stack, innermost first. */
void tracker_start(struct tracker *tracker, struct context_tree *tree, const int64_t *return_addresses, size_t count);

/* Whether the next instruction, at `pc`, needs tracker_move. The caller then sets `pc` and `control` to its own. */
static inline bool tracker_may_move(const struct tracker *tracker, int64_t pc)
{
    uint64_t moving = controls_with(IS_CALL) | UINT64_C(1) << CONTROL_RETURN;
    return moving >> (tracker->control & 63) & 1 || (uint64_t)pc - tracker->first_pc >= tracker->bytes;
}

enum transition tracker_move(struct tracker *tracker, struct context_tree *tree, int64_t pc);

/* The address of the call that returns to `return_address`, or one inside it. */
int64_t call_before(const struct software *software, int64_t return_address);

#endif
