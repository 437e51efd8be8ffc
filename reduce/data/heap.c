/* Blocks that are live at different times overlap, so the nearest one below an address need not be the one that holds
 * it. They are therefore kept in classes by size: within a class, only a few starts are near enough. */
#include "reduce/data/heap.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"

enum { STRETCH_BITS = 22, CLASSES = 32, RECENT_BLOCKS = 1024, GRANULE_BYTES = 256 };

struct size_class {
    struct heap_block *blocks; /* by address, and then by time */
    size_t count, capacity;
    int64_t most_bytes;
};

struct block_set {
    struct size_class classes[CLASSES];
    uint32_t filled; /* a bit for each class that has blocks */
};

struct heap {
    struct mfir *mfir;
    struct block_set lasting; /* live at the trace's start or end */
    struct block_set passing; /* the others that are live in `stretch` */
    int64_t stretch;
    struct heap_block recent[RECENT_BLOCKS]; /* by the granule that was looked up */
};

static int compare_blocks(const void *a, const void *b)
{
    int order = sorted_compare(a, b);
    return order
               ? order
               : sorted_compare(&((const struct heap_block *)a)->first_seq, &((const struct heap_block *)b)->first_seq);
}

static void add_block(struct block_set *set, struct heap_block block)
{
    int number = (63 - __builtin_clzll((uint64_t)block.bytes)) / 2;
    struct size_class *group = &set->classes[number];
    ARRAY_RESERVE(group->blocks, group->capacity, group->count + 1);
    group->blocks[group->count++] = block;
    group->most_bytes = max_i64(group->most_bytes, block.bytes);
    set->filled |= 1U << number;
}

static void load(struct heap *heap, struct block_set *set)
{
    int64_t from = heap->stretch << STRETCH_BITS, to = from | ((1 << STRETCH_BITS) - 1);
    bool lasting = set == &heap->lasting;
    for (int number = 0; number < CLASSES; number++)
        set->classes[number].count = 0;
    set->filled = 0;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, heap->mfir, MFIR_ALLOCATIONS,
                    MFIR_COLUMN(ALLOCATIONS_ADDRESS) | MFIR_COLUMN(ALLOCATIONS_BYTES) | MFIR_COLUMN(ALLOCATIONS_FIRST) |
                        MFIR_COLUMN(ALLOCATIONS_LAST) | MFIR_COLUMN(ALLOCATIONS_STACK));
    if (!lasting) {
        mfir_scan_filter(&scan, (struct mfir_filter){ALLOCATIONS_FIRST, 0, to});
        mfir_scan_filter(&scan, (struct mfir_filter){ALLOCATIONS_LAST, from, INT64_MAX});
    }
    while (mfir_scan_next(&scan)) {
        const int64_t *const *column = scan.column;
        for (size_t i = 0; i < scan.rows; i++) {
            int64_t first = column[ALLOCATIONS_FIRST][i], last = column[ALLOCATIONS_LAST][i];
            bool open = first == MFIR_NULL || last == MFIR_NULL;
            if (column[ALLOCATIONS_BYTES][i] > 0 && (lasting ? open : !open && first <= to && last >= from))
                add_block(set, (struct heap_block){column[ALLOCATIONS_ADDRESS][i], column[ALLOCATIONS_BYTES][i], first,
                                                   last == MFIR_NULL ? INT64_MAX : last, column[ALLOCATIONS_STACK][i]});
        }
    }
    mfir_scan_end(&scan);
    for (struct size_class *group = set->classes; group < set->classes + CLASSES; group++)
        if (group->count)
            qsort(group->blocks, group->count, sizeof *group->blocks, compare_blocks);
}

struct heap *heap_open(struct mfir *mfir)
{
    struct heap *heap = xcalloc(1, sizeof *heap);
    heap->mfir = mfir;
    load(heap, &heap->lasting);
    heap->stretch = MFIR_NULL;
    return heap;
}

void heap_close(struct heap *heap)
{
    for (int number = 0; number < CLASSES; number++) {
        free(heap->lasting.classes[number].blocks);
        free(heap->passing.classes[number].blocks);
    }
    free(heap);
}

static bool holds(const struct heap_block *block, int64_t address, int64_t seq)
{
    return (uint64_t)address - (uint64_t)block->address < (uint64_t)block->bytes && seq >= block->first_seq &&
           seq <= block->last_seq;
}

/* Of `count` blocks with one address, the last that was made by `seq`, or else the first. */
static const struct heap_block *latest_made(const struct heap_block *blocks, size_t count, int64_t seq)
{
    while (count > 1) {
        size_t half = count / 2;
        blocks += blocks[half].first_seq <= seq ? half : 0;
        count -= half;
    }
    return blocks;
}

static const struct heap_block *find_in_class(const struct size_class *group, int64_t address, int64_t seq)
{
    const struct heap_block *blocks = group->blocks, *last = SORTED_FLOOR(blocks, group->count, address);
    while (last && (uint64_t)address - (uint64_t)last->address < (uint64_t)group->most_bytes) {
        size_t end = (size_t)(last - blocks) + 1, first = end - 1;
        if (first && blocks[first - 1].address == last->address)
            first = SORTED_BELOW(blocks, end, last->address);
        const struct heap_block *block = latest_made(blocks + first, end - first, seq);
        if (holds(block, address, seq))
            return block;
        last = first ? blocks + first - 1 : NULL;
    }
    return NULL;
}

static const struct heap_block *find_in_set(const struct block_set *set, int64_t address, int64_t seq)
{
    const struct heap_block *block = NULL;
    for (uint32_t left = set->filled; left && !block; left &= left - 1)
        block = find_in_class(&set->classes[__builtin_ctz(left)], address, seq);
    return block;
}

const struct heap_block *heap_find(struct heap *heap, int64_t address, int64_t seq)
{
    struct heap_block *recent = &heap->recent[(uint64_t)address / GRANULE_BYTES % RECENT_BLOCKS];
    if (holds(recent, address, seq))
        return recent;
    const struct heap_block *block = find_in_set(&heap->lasting, address, seq);
    if (!block && seq != MFIR_NULL) {
        if (heap->stretch != seq >> STRETCH_BITS) {
            heap->stretch = seq >> STRETCH_BITS;
            load(heap, &heap->passing);
        }
        block = find_in_set(&heap->passing, address, seq);
    }
    if (block)
        *recent = *block;
    return block;
}
