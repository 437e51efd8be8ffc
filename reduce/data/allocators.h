/* Which line a heap block is named for: the first caller of the allocator that is no mere wrapper.
 *
 * A wrapper, such as xmalloc, is a short function that leaves the size to its callers. That shows in the recorded
 * blocks: those that it makes for different lines have different sizes, or are each an array of their own. A short
 * function that only a wrapper calls is one too, and so is one that is inlined from a header and calls the allocator
 * itself. A constructor, such as new_node, makes many blocks of one size for every caller, and keeps its name. So does
 * a function that recurs, or that is seen to have a loop: it does work of its own. */
#ifndef REDUCE_DATA_ALLOCATORS_H
#define REDUCE_DATA_ALLOCATORS_H

#include "reduce/analysis/analysis.h"

/* The place of each of the `*count` stacks of `allocation_stacks`. The caller frees them. */
struct place *allocators_find(struct analysis *analysis, size_t *count);

#endif
