#include "reduce/analysis/table_cache.h"
#include "common/alloc.h"
#include <stdlib.h>

struct cached_table {
    const struct module *module;
    struct table *table;
};

const struct table *table_cache_find(const struct table_cache *cache, const struct module *module)
{
    for (size_t i = 0; i < cache->count; i++)
        if (cache->entries[i].module == module)
            return cache->entries[i].table;
    return NULL;
}

const struct table *table_cache_add(struct table_cache *cache, const struct module *module, struct table *table)
{
    ARRAY_RESERVE(cache->entries, cache->capacity, cache->count + 1);
    cache->entries[cache->count++] = (struct cached_table){module, table};
    return table;
}

void table_cache_release(struct table_cache *cache)
{
    for (size_t i = 0; i < cache->count; i++)
        table_destroy(cache->entries[i].table);
    free(cache->entries);
}
