/* The tables that modules have made so far. All zero is an empty cache. */
#ifndef REDUCE_ANALYSIS_TABLE_CACHE_H
#define REDUCE_ANALYSIS_TABLE_CACHE_H

#include "reduce/analysis/module.h"

struct table_cache {
    struct cached_table *entries;
    size_t count, capacity;
};

const struct table *table_cache_find(const struct table_cache *cache, const struct module *module);
/* Takes the table, and returns it. */
const struct table *table_cache_add(struct table_cache *cache, const struct module *module, struct table *table);
void table_cache_release(struct table_cache *cache);

#endif
