#include "tracer/registry.h"
#include <stdlib.h>

enum { FIRST_ENTRIES = 256 };

bool trace_registry_init(struct trace_registry *registry, size_t record_words)
{
    *registry = (struct trace_registry){.mask = FIRST_ENTRIES - 1, .records.record_words = record_words};
    registry->entries = calloc(FIRST_ENTRIES, sizeof *registry->entries);
    return registry->entries != NULL;
}

void trace_registry_free(struct trace_registry *registry)
{
    free(registry->entries);
    free(registry->records.words);
}

bool trace_registry_grow(struct trace_registry *registry)
{
    struct trace_entry *old = registry->entries;
    size_t old_count = registry->mask + 1;
    struct trace_entry *entries = calloc(old_count * 2, sizeof *entries);
    if (!entries)
        return false;
    registry->entries = entries;
    registry->mask = old_count * 2 - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].record)
            *trace_registry_probe(registry, old[i].handle) = old[i];
    free(old);
    return true;
}

size_t trace_pool_extend(struct trace_pool *pool)
{
    size_t record = pool->used ? pool->used : 1;
    if (record + pool->record_words > pool->capacity) {
        size_t capacity = 2 * pool->capacity + 64 * pool->record_words;
        uint64_t *words = reallocarray(pool->words, capacity, sizeof *words);
        if (!words)
            return 0;
        pool->words = words;
        pool->capacity = capacity;
    }
    pool->used = record + pool->record_words;
    return record;
}
