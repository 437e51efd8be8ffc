#include "sim/workload/heap.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"

void heap_release(struct heap *heap)
{
    heap_table_release(&heap->malloced);
    heap_table_release(&heap->mapped);
    range_index_release(&heap->mapped_ranges);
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

static uint64_t last_address(const struct heap_block *block)
{
    return block->address + min_u64(max_u64(block->bytes, 1) - 1, UINT64_MAX - block->address);
}

/* Its place is free. */
static void insert(struct heap *heap, struct heap_block block)
{
    if (heap->malloced.count + heap->mapped.count >= HEAP_LIMIT_BLOCKS) {
        heap->omitted++;
    } else if (block.allocator == ALLOCATOR_MALLOC) {
        heap_table_add(&heap->malloced, block);
    } else {
        heap_table_add(&heap->mapped, block);
        range_index_add(&heap->mapped_ranges, block.address, last_address(&block));
    }
}

static void keep_part(struct heap *heap, struct heap_block block, uint64_t start, uint64_t bytes, uint64_t last_seq)
{
    uint64_t first_seq = last_seq == HEAP_NO_SEQ ? HEAP_NO_SEQ : last_seq + 1;
    insert(heap, heap_block_of((enum allocator)block.allocator, start, bytes, block.stack, first_seq));
}

/* The blocks end in the order of their addresses, whatever the shape of the index. */
static void cut_mapped(struct heap *heap, uint64_t first, uint64_t last, uint64_t last_seq)
{
    struct heap_block *blocks = NULL;
    size_t count = 0, capacity = 0;
    for (uint64_t address; range_index_take(&heap->mapped_ranges, first, last, &address);) {
        ARRAY_RESERVE(blocks, capacity, count + 1);
        blocks[count++] = *heap_table_find(&heap->mapped, address);
    }
    if (count)
        SORT_BY_KEY(blocks, count);
    for (size_t i = 0; i < count; i++) {
        end_block(heap, &heap->mapped, blocks[i].address, last_seq);
        if (blocks[i].address < first)
            keep_part(heap, blocks[i], blocks[i].address, first - blocks[i].address, last_seq);
        if (last_address(&blocks[i]) > last)
            keep_part(heap, blocks[i], last + 1, last_address(&blocks[i]) - last, last_seq);
    }
    free(blocks);
}

void heap_add(struct heap *heap, struct heap_block block)
{
    uint64_t last_seq = heap_seq_before(block.first_seq);
    if (block.allocator == ALLOCATOR_MALLOC) {
        end_block(heap, &heap->malloced, block.address, last_seq);
    } else {
        const struct heap_block *old = heap_table_find(&heap->mapped, block.address);
        cut_mapped(heap, block.address, max_u64(last_address(&block), old ? last_address(old) : 0), last_seq);
    }
    insert(heap, block);
}

void heap_free(struct heap *heap, uint64_t address, uint64_t last_seq)
{
    end_block(heap, &heap->malloced, address, last_seq);
}

void heap_unmap(struct heap *heap, uint64_t start, uint64_t end, uint64_t last_seq)
{
    if (start < end)
        cut_mapped(heap, start, end - 1, last_seq);
}

struct heap_block *heap_list(const struct heap *heap, size_t *count)
{
    struct heap_block *blocks = xmalloc((heap->malloced.count + heap->mapped.count + 1) * sizeof *blocks);
    *count = heap_table_list(&heap->malloced, blocks);
    *count += heap_table_list(&heap->mapped, blocks + *count);
    SORT_BY_KEY(blocks, *count);
    return blocks;
}
