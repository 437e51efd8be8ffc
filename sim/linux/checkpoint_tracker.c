#include "sim/linux/checkpoint_tracker.h"
#include "sim/linux/checkpoint_format.h"
#include <stdlib.h>

void checkpoint_put_tracker(const struct tracker *tracker, void (*put)(void *out, const void *data, size_t bytes),
                            void *out)
{
    const struct heap *heap = &tracker->heap;
    size_t count;
    struct heap_block *blocks = heap_list(heap, &count);
    struct checkpoint_tracker head = {.frame_count = tracker->calls.depth,
                                      .stack_count = heap->stack_numbers.count,
                                      .block_count = count,
                                      .omitted_blocks = heap->omitted,
                                      .awaited_sp = tracker->calls.awaited_sp,
                                      .call = tracker->call};
    put(out, &head, sizeof head);
    put(out, tracker->calls.frames + 1, head.frame_count * sizeof(struct call_frame));
    put(out, heap->stacks, head.stack_count * sizeof *heap->stacks);
    for (const struct heap_block *block = blocks; block < blocks + count; block++)
        put(out, &(struct checkpoint_block){block->address, block->bytes, block->stack, block->allocator},
            sizeof(struct checkpoint_block));
    free(blocks);
}

static bool get_frames(struct input *in, struct call_stack *calls, uint64_t count)
{
    struct call_frame frame;
    for (uint64_t i = 0; i < count && input_read(in, &frame, sizeof frame) == sizeof frame; i++)
        call_stack_push(calls, frame);
    return calls->depth == count;
}

static bool get_stacks(struct input *in, struct heap *heap, uint64_t count)
{
    struct heap_stack stack;
    for (uint64_t i = 0; i < count; i++)
        if (input_read(in, &stack, sizeof stack) != sizeof stack || heap_number_stack(heap, &stack) != i)
            return false;
    return true;
}

static bool get_blocks(struct input *in, struct heap *heap, uint64_t count)
{
    struct checkpoint_block block;
    for (uint64_t i = 0; i < count; i++) {
        if (input_read(in, &block, sizeof block) != sizeof block || !block.address || block.address >= SPACE_BYTES ||
            block.stack >= heap->stack_numbers.count || block.allocator >= ALLOCATOR_COUNT)
            return false;
        heap_add(heap,
                 heap_block_of((enum allocator)block.allocator, block.address, block.bytes, block.stack, HEAP_NO_SEQ));
    }
    return true;
}

bool checkpoint_get_tracker(struct tracker *tracker, struct input *in)
{
    struct checkpoint_tracker head;
    if (input_read(in, &head, sizeof head) != sizeof head || head.call.function >= ALLOCATOR_FUNCTIONS)
        return false;
    if (head.awaited_sp != UINT64_MAX && head.call.stack >= head.stack_count && head.call.stack != NUMBERING_NONE)
        return false;
    tracker->heap.omitted = head.omitted_blocks;
    tracker->calls.awaited_sp = head.awaited_sp;
    tracker->call = head.call;
    return get_frames(in, &tracker->calls, head.frame_count) && get_stacks(in, &tracker->heap, head.stack_count) &&
           get_blocks(in, &tracker->heap, head.block_count);
}
