#include "sim/workload/heap.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"
#include "sim/isa/mapping.h"

void heap_release(struct heap *heap)
{
    heap_table_release(&heap->malloced);
    heap_table_release(&heap->mapped);
    numbering_release(&heap->stack_numbers);
    free(heap->stacks);
}

static int64_t hash_of(const struct heap_stack *stack)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < HEAP_FRAMES && stack->return_addresses[i]; i++) {
        uint64_t state = hash ^ stack->return_addresses[i];
        hash = random_next(&state);
    }
    return (int64_t)hash;
}

size_t heap_number_stack(struct heap *heap, const struct heap_stack *stack)
{
    size_t count = heap->stack_numbers.count;
    if (count == HEAP_LIMIT_STACKS)
        return numbering_find(&heap->stack_numbers, hash_of(stack));
    size_t number = numbering_add(&heap->stack_numbers, hash_of(stack));
    if (number == count) {
        ARRAY_RESERVE(heap->stacks, heap->stack_capacity, count + 1);
        heap->stacks[number] = *stack;
    }
    return number;
}

size_t heap_number_calls(struct heap *heap, const struct call_stack *calls)
{
    struct heap_stack stack = {0};
    for (size_t i = 0; i < min_u64(calls->depth, HEAP_FRAMES); i++)
        stack.return_addresses[i] = calls->frames[calls->depth - i].return_address;
    if (heap->stack_numbers.count >= HEAP_FULL_STACKS &&
        numbering_find(&heap->stack_numbers, hash_of(&stack)) == NUMBERING_NONE)
        memset(stack.return_addresses + HEAP_FEW_FRAMES, 0, (HEAP_FRAMES - HEAP_FEW_FRAMES) * sizeof(uint64_t));
    return heap_number_stack(heap, &stack);
}

static void end_block(struct heap *heap, struct heap_table *table, uint64_t address, uint64_t last_seq)
{
    const struct heap_block *block = heap_table_find(table, address);
    if (!block)
        return;
    if (heap->ended && last_seq != HEAP_NO_SEQ)
        heap->ended(heap->context, block, last_seq);
    heap_table_remove(table, block);
}

void heap_add(struct heap *heap, struct heap_block block)
{
    struct heap_table *table = block.allocator == ALLOCATOR_MALLOC ? &heap->malloced : &heap->mapped;
    end_block(heap, table, block.address, heap_seq_before(block.first_seq));
    if (heap->malloced.count + heap->mapped.count < HEAP_LIMIT_BLOCKS)
        heap_table_add(table, block);
    else
        heap->omitted++;
}

void heap_free(struct heap *heap, uint64_t address, uint64_t last_seq)
{
    end_block(heap, &heap->malloced, address, last_seq);
}

static void keep_part(struct heap *heap, struct heap_block block, uint64_t start, uint64_t end, uint64_t last_seq)
{
    uint64_t first_seq = last_seq == HEAP_NO_SEQ ? HEAP_NO_SEQ : last_seq + 1;
    if (start < end)
        heap_add(heap, heap_block_of((enum allocator)block.allocator, start, end - start, block.stack, first_seq));
}

void heap_unmap(struct heap *heap, uint64_t start, uint64_t end, uint64_t last_seq)
{
    const struct heap_block *whole = heap_table_find(&heap->mapped, start);
    if (whole && whole->allocator == ALLOCATOR_MMAP && page_ceiling(start + whole->bytes) == end) {
        end_block(heap, &heap->mapped, start, last_seq);
        return;
    }
    struct heap_block *blocks = xmalloc((heap->mapped.count + 1) * sizeof *blocks);
    size_t count = heap_table_list(&heap->mapped, start, end, blocks);
    SORT_BY_KEY(blocks, count);
    for (const struct heap_block *block = blocks; block < blocks + count; block++) {
        end_block(heap, &heap->mapped, block->address, last_seq);
        keep_part(heap, *block, block->address, start, last_seq);
        keep_part(heap, *block, end, block->address + block->bytes, last_seq);
    }
    free(blocks);
}

struct heap_block *heap_list(const struct heap *heap, size_t *count)
{
    struct heap_block *blocks = xmalloc((heap->malloced.count + heap->mapped.count + 1) * sizeof *blocks);
    *count = heap_table_list(&heap->malloced, 0, UINT64_MAX, blocks);
    *count += heap_table_list(&heap->mapped, 0, UINT64_MAX, blocks + *count);
    SORT_BY_KEY(blocks, *count);
    return blocks;
}
