/* Finds the block of the heap that held an address at a time. Memory is bounded: of the blocks that are made and freed
 * within the trace, only those of one stretch of it are held. So look-ups should move through the trace one way. */
#ifndef REDUCE_DATA_HEAP_H
#define REDUCE_DATA_HEAP_H

#include "compiler/mfir/reader.h"

/* As a row of `allocations`, with its lifetime's open ends filled in. */
struct heap_block {
    int64_t address, bytes, first_seq, last_seq, stack;
};

struct heap;

/* `mfir` must outlive it. */
struct heap *heap_open(struct mfir *mfir);
void heap_close(struct heap *heap);
/* Null if no block held it. Valid until the next call. */
const struct heap_block *heap_find(struct heap *heap, int64_t address, int64_t seq);

#endif
