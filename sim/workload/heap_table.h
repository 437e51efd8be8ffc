/* Blocks of memory, by their first address. A zeroed struct is empty. */
#ifndef SIM_WORKLOAD_HEAP_TABLE_H
#define SIM_WORKLOAD_HEAP_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEAP_NO_SEQ UINT64_MAX

struct heap_block {
    uint64_t address;   /* never 0 */
    uint64_t first_seq; /* or HEAP_NO_SEQ */
    uint64_t bytes : 40;
    uint64_t stack : 22;
    uint64_t allocator : 2; /* enum allocator */
};

struct heap_table {
    struct heap_block *slots;
    size_t count, slot_count;
};

/* No block has that address yet. */
void heap_table_add(struct heap_table *table, struct heap_block block);
/* Null if there is none. Valid until the table changes. */
const struct heap_block *heap_table_find(const struct heap_table *table, uint64_t address);
/* `block` is a result of heap_table_find. */
void heap_table_remove(struct heap_table *table, const struct heap_block *block);
/* Copies the blocks to `blocks`, which has room for all, and returns their number. */
size_t heap_table_list(const struct heap_table *table, struct heap_block *blocks);
void heap_table_release(struct heap_table *table);

#endif
