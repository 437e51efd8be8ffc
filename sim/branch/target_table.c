#include "sim/branch/target_table.h"
#include "common/alloc.h"
#include <stdlib.h>

void target_table_init(struct target_table *table, uint32_t sets, uint32_t ways)
{
    *table = (struct target_table){xcalloc((size_t)sets * ways, sizeof *table->entries), sets, ways};
}

void target_table_free(struct target_table *table)
{
    free(table->entries);
}

void target_table_update(struct target_table *table, uint64_t hash, uint64_t target)
{
    struct target_entry *set = target_table_set(table, hash);
    const struct target_entry *old = target_table_find(table, hash);
    struct target_entry entry = {target, target_table_tag(hash), old && old->target != target};
    for (size_t way = old ? (size_t)(old - set) : table->ways - 1; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = entry;
}
