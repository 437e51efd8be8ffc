#include "sim/isa/call_stack.h"
#include "common/alloc.h"
#include <stdlib.h>

void call_stack_init(struct call_stack *stack)
{
    *stack = (struct call_stack){.awaited_sp = UINT64_MAX};
    ARRAY_RESERVE(stack->frames, stack->capacity, 1);
}

void call_stack_release(struct call_stack *stack)
{
    free(stack->frames);
}

void call_stack_push(struct call_stack *stack, struct call_frame frame)
{
    while (!call_stack_try_push(stack, frame))
        ARRAY_RESERVE(stack->frames, stack->capacity, stack->capacity + 1);
}
