#include "sim/recording/calls.h"
#include "common/number.h"

/* A return that matches none of so many calls closes none, as after longjmp; an outer return then closes them. */
enum { SEARCHED_CALLS = 1024 };

void open_calls_push(struct open_calls *calls, struct call_frame frame)
{
    struct call_stack *stack = &calls->stack;
    if (stack->depth >= CALLS_LIMIT_FOLLOWED) {
        size_t forgotten = stack->depth / 2;
        stack->depth -= forgotten;
        calls->omitted += forgotten;
        memmove(stack->frames + 1, stack->frames + 1 + forgotten, stack->depth * sizeof *stack->frames);
    }
    ARRAY_RESERVE(stack->frames, stack->capacity, stack->depth + 2);
    stack->frames[++stack->depth] = frame;
}

void open_calls_arrive(struct open_calls *calls, uint64_t pc)
{
    struct call_stack *stack = &calls->stack;
    calls->is_returning = false;
    if (!stack->depth && calls->omitted)
        calls->omitted--;
    for (size_t depth = stack->depth; depth && stack->depth - depth < SEARCHED_CALLS; depth--) {
        if (stack->frames[depth].return_address == pc) {
            stack->depth = depth - 1;
            return;
        }
    }
}

void open_calls_store(const struct open_calls *calls, struct bytes *bytes)
{
    size_t depth = calls->stack.depth, count = min_u64(depth, CALLS_LIMIT_STORED);
    bytes_put_number(bytes, calls->omitted + depth - count);
    bytes_put_number(bytes, count);
    struct call_frame previous = {0};
    for (size_t i = depth - count + 1; i <= depth; i++) {
        struct call_frame frame = calls->stack.frames[i];
        bytes_put_number(bytes, fold(frame.return_address - previous.return_address));
        bytes_put_number(bytes, fold(frame.sp - previous.sp));
        previous = frame;
    }
}

void open_calls_load(struct open_calls *calls, struct parser *parser)
{
    calls->stack.depth = 0;
    calls->is_returning = false;
    calls->omitted = parser_number(parser, INT64_MAX / 2);
    struct call_frame frame = {0};
    for (size_t count = parser_number(parser, CALLS_LIMIT_STORED); count; count--) {
        frame.return_address += unfold(parser_number(parser, UINT64_MAX));
        frame.sp += unfold(parser_number(parser, UINT64_MAX));
        open_calls_push(calls, frame);
    }
}
