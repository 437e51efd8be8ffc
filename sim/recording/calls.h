/* A thread's open calls, followed from its blocks alone.
 *
 * Where a call stores its return address, the place stands for the stack pointer, and the rule of sim/isa/call_stack.h
 * applies. Otherwise a return closes the innermost call that returns to where it arrives, and all within that one. */
#ifndef SIM_RECORDING_CALLS_H
#define SIM_RECORDING_CALLS_H

#include "sim/isa/call_stack.h"
#include "sim/recording/blocks.h"

enum { CALLS_LIMIT_FOLLOWED = 1 << 20, CALLS_LIMIT_STORED = 1 << 14 };

struct open_calls {
    struct call_stack stack;
    size_t omitted;    /* outer calls that are open and forgotten */
    bool is_returning; /* open_calls_arrive must be told where the next block starts */
};

void open_calls_push(struct open_calls *calls, struct call_frame frame);
void open_calls_arrive(struct open_calls *calls, uint64_t pc);
/* The innermost CALLS_LIMIT_STORED of them. */
void open_calls_store(const struct open_calls *calls, struct bytes *bytes);
/* In place of those that an initialised stack has. */
void open_calls_load(struct open_calls *calls, struct parser *parser);

/* The block has run. `addresses` need not be aligned. */
static inline void open_calls_follow(struct open_calls *calls, const struct block *block, const void *addresses)
{
    if (block->ending == ENDING_PLAIN)
        return;
    uint64_t place = RECORDED_NO_ADDRESS;
    if (block->stack_access != NO_STACK_ACCESS)
        memcpy(&place, (const char *)addresses + block->stack_access * sizeof place, sizeof place);
    struct call_frame frame = {block->pc + block->code_bytes, place};
    if (block->ending == ENDING_CALL) {
        if (!place || !call_stack_try_push(&calls->stack, frame))
            open_calls_push(calls, frame);
    } else if (place && calls->stack.depth) {
        call_stack_unwind(&calls->stack, place);
    } else {
        calls->is_returning = true;
    }
}

#endif
