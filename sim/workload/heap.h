/* The blocks that a program has allocated and not yet freed, each with the call stack that made it. A zeroed struct is
 * an empty heap. allocator.h says how the program's calls become these operations. */
#ifndef SIM_WORKLOAD_HEAP_H
#define SIM_WORKLOAD_HEAP_H

#include "common/numbering.h"
#include "common/vocabulary.h"
#include "sim/isa/call_stack.h"
#include "sim/isa/space.h"
#include "sim/workload/heap_table.h"
#include "sim/workload/range_index.h"

/* The first HEAP_FULL_STACKS distinct stacks keep HEAP_FRAMES frames, and later ones HEAP_FEW_FRAMES. A block is
 * omitted if HEAP_LIMIT_BLOCKS others are live, or if it would need more than HEAP_LIMIT_STACKS stacks. */
enum { HEAP_FRAMES = 16, HEAP_FEW_FRAMES = 4, HEAP_FULL_STACKS = 1 << 16, HEAP_LIMIT_STACKS = 1 << 17 };
enum { HEAP_LIMIT_BLOCKS = 3000000 };

struct heap_stack {
    uint64_t return_addresses[HEAP_FRAMES]; /* innermost first; 0 after the last */
};

struct heap {
    struct heap_table malloced;
    struct heap_table mapped; /* from mmap and sbrk, which can be given back in part */
    struct range_index mapped_ranges;
    uint64_t omitted;

    struct numbering stack_numbers; /* by a hash of the stack */
    struct heap_stack *stacks;
    size_t stack_capacity;

    /* Told of each block that ends at a seq. May be null. */
    void (*ended)(void *context, const struct heap_block *block, uint64_t last_seq);
    void *context;
};

static inline struct heap_block heap_block_of(enum allocator allocator, uint64_t address, uint64_t bytes, size_t stack,
                                              uint64_t first_seq)
{
    return (struct heap_block){address, first_seq, bytes % SPACE_BYTES, stack % HEAP_LIMIT_STACKS, allocator & 3U};
}

static inline uint64_t heap_seq_before(uint64_t seq)
{
    return seq == HEAP_NO_SEQ || seq == 0 ? HEAP_NO_SEQ : seq - 1;
}

void heap_release(struct heap *heap);

/* The number of the stack's innermost frames, or NUMBERING_NONE beyond the limit. */
size_t heap_number_calls(struct heap *heap, const struct call_stack *calls);
/* The same for frames that are known, as when a checkpoint is read. */
size_t heap_number_stack(struct heap *heap, const struct heap_stack *stack);

/* It replaces a block at the same address, whose end was not seen. A mapped one also replaces what it overlaps. */
void heap_add(struct heap *heap, struct heap_block block);
/* Ends the block of malloc's that starts at `address`, if there is one. */
void heap_free(struct heap *heap, uint64_t address, uint64_t last_seq);
/* Ends the mapped blocks that overlap a range. What is left of them goes on as new blocks. */
void heap_unmap(struct heap *heap, uint64_t start, uint64_t end, uint64_t last_seq);

/* All blocks, by address. The caller frees them. */
struct heap_block *heap_list(const struct heap *heap, size_t *count);

#endif
