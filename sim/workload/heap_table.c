/* Open addressing with linear probing, at most three quarters full. */
#include "sim/workload/heap_table.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

static size_t home_of(const struct heap_table *table, uint64_t address)
{
    return random_next(&address) & (table->slot_count - 1);
}

static struct heap_block *find_slot(const struct heap_table *table, uint64_t address)
{
    size_t at = home_of(table, address);
    while (table->slots[at].address && table->slots[at].address != address)
        at = (at + 1) & (table->slot_count - 1);
    return &table->slots[at];
}

static void grow(struct heap_table *table)
{
    struct heap_table old = *table;
    table->slot_count = max_u64(64, 2 * old.slot_count);
    table->slots = xcalloc(table->slot_count, sizeof *table->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].address)
            *find_slot(table, old.slots[i].address) = old.slots[i];
    free(old.slots);
}

void heap_table_add(struct heap_table *table, struct heap_block block)
{
    if (table->count >= table->slot_count / 4 * 3)
        grow(table);
    *find_slot(table, block.address) = block;
    table->count++;
}

const struct heap_block *heap_table_find(const struct heap_table *table, uint64_t address)
{
    const struct heap_block *slot = table->count ? find_slot(table, address) : NULL;
    return slot && slot->address ? slot : NULL;
}

/* Each later block of the cluster moves into the hole, unless that lies before its home. */
void heap_table_remove(struct heap_table *table, const struct heap_block *block)
{
    size_t mask = table->slot_count - 1, hole = (size_t)(block - table->slots);
    for (size_t at = (hole + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        if (((at - home_of(table, table->slots[at].address)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].address = 0;
    table->count--;
}

size_t heap_table_list(const struct heap_table *table, struct heap_block *blocks)
{
    size_t count = 0;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].address)
            blocks[count++] = table->slots[i];
    return count;
}

void heap_table_release(struct heap_table *table)
{
    free(table->slots);
    *table = (struct heap_table){0};
}
