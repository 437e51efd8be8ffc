#include "sim/memory/cache.h"
#include "common/alloc.h"
#include "common/number.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool cache_validate(enum level level, const struct cache_settings *settings, struct error *err)
{
    if (!prefetcher_find(settings->prefetcher, err))
        return error_wrap(err, "%s.prefetcher", vocabulary_name(&level_words, level));
    if (!replacement_find(settings->replacement, err))
        return error_wrap(err, "%s.replacement", vocabulary_name(&level_words, level));
    return true;
}

void cache_init(struct cache *cache, enum level level, const struct cache_settings *settings)
{
    struct error err;
    uint32_t slots = settings->size / LINE_BYTES;
    *cache = (struct cache){
        .level = level,
        .sets = slots / settings->ways,
        .ways = settings->ways,
        .mshrs = settings->mshrs,
        .latency = settings->latency + settings->link,
        .lines = xcalloc(slots, sizeof *cache->lines),
        .states = xcalloc(slots, sizeof *cache->states),
        .flags = xcalloc(slots, sizeof *cache->flags),
        .replacement = replacement_find(settings->replacement, &err),
        .prefetcher = prefetcher_find(settings->prefetcher, &err),
    };
    assert(cache->replacement && cache->prefetcher);
    cache->prefetcher_state = xcalloc(1, cache->prefetcher->state_bytes + 1);
    memset(cache->lines, 0xff, slots * sizeof *cache->lines);
}

void cache_free(struct cache *cache)
{
    free(cache->lines);
    free(cache->states);
    free(cache->flags);
    free(cache->prefetcher_state);
}

static uint32_t first_slot(const struct cache *cache, uint64_t line)
{
    return (uint32_t)(is_power_of_two(cache->sets) ? line & (cache->sets - 1) : line % cache->sets) * cache->ways;
}

uint32_t cache_search(struct cache *cache, uint64_t line)
{
    uint32_t first = first_slot(cache, line);
    for (uint32_t slot = first; slot < first + cache->ways; slot++)
        if (cache->lines[slot] == line)
            return cache->hints[line % CACHE_HINTS] = slot;
    return NO_SLOT;
}

uint32_t cache_choose_slot(struct cache *cache, uint64_t line)
{
    uint32_t slot = first_slot(cache, line);
    /* Nothing is ever invalidated, so a set fills from its first way to its last. */
    if (cache->lines[slot + cache->ways - 1] != NO_LINE)
        return slot + cache->replacement->victim(&cache->states[slot], cache->ways);
    while (cache->lines[slot] != NO_LINE)
        slot++;
    return slot;
}

void cache_place(struct cache *cache, uint32_t slot, uint64_t line, uint8_t flags)
{
    cache->lines[slot] = line;
    cache->flags[slot] = flags;
    cache->states[slot] = cache->replacement->fill(++cache->stamp);
    cache->hints[line % CACHE_HINTS] = slot;
}

static size_t bucket_of(uint64_t line)
{
    return (line ^ line / CACHE_BUCKETS) % CACHE_BUCKETS;
}

struct request *cache_find_miss(const struct cache *cache, uint64_t line)
{
    struct request *miss = cache->buckets[bucket_of(line)];
    while (miss && miss->line != line)
        miss = miss->next_in_bucket;
    return miss;
}

void cache_add_miss(struct cache *cache, struct request *miss)
{
    miss->next_in_bucket = cache->buckets[bucket_of(miss->line)];
    cache->buckets[bucket_of(miss->line)] = miss;
}

void cache_remove_miss(struct cache *cache, const struct request *miss)
{
    struct request **link = &cache->buckets[bucket_of(miss->line)];
    while (*link != miss)
        link = &(*link)->next_in_bucket;
    *link = miss->next_in_bucket;
}

void cache_enqueue(struct cache *cache, struct request *miss)
{
    miss->next_waiting = NULL;
    *(cache->first_waiting ? &cache->last_waiting->next_waiting : &cache->first_waiting) = miss;
    cache->last_waiting = miss;
}

struct request *cache_dequeue(struct cache *cache)
{
    struct request *miss = cache->first_waiting;
    if (miss)
        cache->first_waiting = miss->next_waiting;
    return miss;
}
