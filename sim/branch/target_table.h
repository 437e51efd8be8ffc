/* A set-associative LRU table of branch targets. Keyed by address it is the BTB; by address and path, the indirect
 * predictor. */
#ifndef SIM_BRANCH_TARGET_TABLE_H
#define SIM_BRANCH_TARGET_TABLE_H

#include "sim/branch/history.h"
#include <stdbool.h>
#include <stddef.h>

struct target_entry {
    uint64_t target;
    uint32_t tag; /* 0 when empty */
    bool changed; /* the last update brought another target */
};

/* A set is kept in order of use, the most recent first. */
struct target_table {
    struct target_entry *entries;
    uint32_t sets, ways;
};

void target_table_init(struct target_table *table, uint32_t sets, uint32_t ways);
void target_table_free(struct target_table *table);
void target_table_update(struct target_table *table, uint64_t hash, uint64_t target);

static inline struct target_entry *target_table_set(const struct target_table *table, uint64_t hash)
{
    return &table->entries[(size_t)branch_hash_below(hash, table->sets) * table->ways];
}

static inline uint32_t target_table_tag(uint64_t hash)
{
    return (uint32_t)(hash >> 16) | 1;
}

static inline const struct target_entry *target_table_find(const struct target_table *table, uint64_t hash)
{
    const struct target_entry *set = target_table_set(table, hash);
    for (uint32_t way = 0; way < table->ways; way++)
        if (set[way].tag == target_table_tag(hash))
            return &set[way];
    return NULL;
}

#endif
