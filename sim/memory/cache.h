/* The state of one cache: its lines, and its misses with their MSHRs. Time is traffic.c's business. */
#ifndef SIM_MEMORY_CACHE_H
#define SIM_MEMORY_CACHE_H

#include "sim/memory/prefetcher.h"
#include "sim/memory/replacement.h"
#include "sim/memory/request.h"

enum { CACHE_COUNT = LEVEL_LLC + 1, CACHE_HINTS = 2048, CACHE_BUCKETS = 512 };
enum { LINE_DIRTY = 1, LINE_PREFETCHED = 2 };
#define NO_LINE UINT64_MAX
#define NO_SLOT UINT32_MAX

#define CACHE_COUNTERS(X) X(accesses) X(misses) X(merges) X(mshr_waits) X(writebacks) X(prefetches) X(useful_prefetches)
#define COUNTER_MEMBER(name) uint64_t name;

/* A slot is set x ways + way. */
struct cache {
    enum level level;
    uint32_t sets, ways, mshrs;
    uint32_t latency; /* of a look-up, with the way here and back */
    bool ideal;
    uint64_t *lines, *states;
    uint8_t *flags;
    uint64_t stamp;
    const struct replacement_ops *replacement;
    const struct prefetcher_ops *prefetcher;
    void *prefetcher_state;
    struct cache *below; /* null above DRAM */

    uint32_t busy_mshrs;
    struct request *first_waiting, *last_waiting; /* misses without an MSHR */
    struct cache_counters {
        CACHE_COUNTERS(COUNTER_MEMBER)
    } counters;
    struct request *buckets[CACHE_BUCKETS]; /* all misses, by line */
    uint32_t hints[CACHE_HINTS];            /* where a line was last found, which free_list the host most searches */
};

bool cache_validate(enum level level, const struct cache_settings *settings, struct error *err);
void cache_init(struct cache *cache, enum level level, const struct cache_settings *settings);
void cache_free(struct cache *cache);

uint32_t cache_search(struct cache *cache, uint64_t line);
/* The slot that a new line takes. What it holds is the caller's to dispose of. */
uint32_t cache_choose_slot(struct cache *cache, uint64_t line);
void cache_place(struct cache *cache, uint32_t slot, uint64_t line, uint8_t flags);

struct request *cache_find_miss(const struct cache *cache, uint64_t line);
void cache_add_miss(struct cache *cache, struct request *miss);
void cache_remove_miss(struct cache *cache, const struct request *miss);
void cache_enqueue(struct cache *cache, struct request *miss);
/* The miss that has waited longest, or null. */
struct request *cache_dequeue(struct cache *cache);

static inline uint32_t cache_find(struct cache *cache, uint64_t line)
{
    uint32_t slot = cache->hints[line % CACHE_HINTS];
    return cache->lines[slot] == line ? slot : cache_search(cache, line);
}

static inline void cache_touch(struct cache *cache, uint32_t slot)
{
    cache->states[slot] = cache->replacement->hit(cache->states[slot], ++cache->stamp);
}

#endif
