/* A shadow of the program's stack: the calls that are open. Only calls and returns that link through ra count.
 *
 * A call remembers the stack pointer, and is over at any call or return that finds the pointer there again, or above.
 * So longjmp and exceptions need no care of their own, and the shadow is never larger than the stack itself. */
#ifndef SIM_ISA_CALL_STACK_H
#define SIM_ISA_CALL_STACK_H

#include "sim/isa/insn.h"
#include <stddef.h>

struct call_frame {
    uint64_t return_address, sp;
};

struct call_stack {
    struct call_frame *frames; /* outermost first, from 1 to `depth` */
    size_t depth, capacity;
    uint64_t awaited_sp; /* hart_run leaves a return to its caller if sp is at least this */
};

void call_stack_init(struct call_stack *stack);
void call_stack_release(struct call_stack *stack);
void call_stack_push(struct call_stack *stack, struct call_frame frame);

static inline bool insn_opens_call(const struct insn *insn)
{
    return insn->control != CONTROL_NONE && insn->rd == REGISTER_RA;
}

static inline bool insn_closes_call(const struct insn *insn)
{
    return insn->control == CONTROL_RETURN && insn->rs1 == REGISTER_RA;
}

static inline void call_stack_unwind(struct call_stack *stack, uint64_t sp)
{
    while (stack->frames[stack->depth].sp <= sp && stack->depth)
        stack->depth--;
}

/* False if the stack would have to grow. */
static inline bool call_stack_try_push(struct call_stack *stack, struct call_frame frame)
{
    call_stack_unwind(stack, frame.sp);
    if (UNLIKELY(stack->depth + 1 == stack->capacity))
        return false;
    stack->frames[++stack->depth] = frame;
    return true;
}

#endif
