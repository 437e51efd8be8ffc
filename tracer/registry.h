/* A shadow registry: live handles, and the records of the flows or resources that they stand for. Both grow to the most
 * that were ever live, and allocate nothing after that. */
#ifndef TRACER_REGISTRY_H
#define TRACER_REGISTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Records of equal size, named by the offset of their first word. Offset 0 is no record. */
struct trace_pool {
    uint64_t *words;
    size_t record_words, used, capacity, first_free;
};

struct trace_entry {
    uint64_t handle, generation;
    size_t record; /* 0 in an empty entry */
};

struct trace_registry {
    struct trace_entry *entries;
    size_t mask, live;
    struct trace_pool records;
    uint64_t next_serial;
};

/* These return false, 0 or null when the host has no memory. */
bool trace_registry_init(struct trace_registry *registry, size_t record_words);
void trace_registry_free(struct trace_registry *registry);
bool trace_registry_grow(struct trace_registry *registry);
size_t trace_pool_extend(struct trace_pool *pool);

static inline size_t trace_pool_take(struct trace_pool *pool)
{
    size_t record = pool->first_free;
    if (!record)
        return trace_pool_extend(pool);
    pool->first_free = pool->words[record];
    return record;
}

static inline void trace_pool_return(struct trace_pool *pool, size_t record)
{
    pool->words[record] = pool->first_free;
    pool->first_free = record;
}

/* Multiplying by the golden ratio spreads counters and aligned pointers alike, so probes are rare. */
static inline size_t trace_registry_home(const struct trace_registry *registry, uint64_t handle)
{
    return (size_t)(handle * UINT64_C(0x9e3779b97f4a7c15) >> __builtin_clzll(registry->mask));
}

/* The handle's entry, or the empty one in which it belongs. */
static inline struct trace_entry *trace_registry_probe(const struct trace_registry *registry, uint64_t handle)
{
    size_t at = trace_registry_home(registry, handle);
    while (registry->entries[at].record && registry->entries[at].handle != handle)
        at = (at + 1) & registry->mask;
    return &registry->entries[at];
}

/* Makes sure that one more handle fits, with three quarters of the entries empty. */
static inline bool trace_registry_reserve(struct trace_registry *registry)
{
    return registry->live * 4 < registry->mask || trace_registry_grow(registry);
}

/* Closes the gap, so that no probe ends early. */
static inline void trace_registry_remove(struct trace_registry *registry, struct trace_entry *entry)
{
    struct trace_entry *entries = registry->entries;
    size_t mask = registry->mask, gap = (size_t)(entry - entries);
    for (size_t at = (gap + 1) & mask; entries[at].record; at = (at + 1) & mask) {
        if (((at - trace_registry_home(registry, entries[at].handle)) & mask) >= ((at - gap) & mask)) {
            entries[gap] = entries[at];
            gap = at;
        }
    }
    entries[gap].record = 0;
    registry->live--;
}

#endif
