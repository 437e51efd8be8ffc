/* Warming: what traffic.c does to the lines, their replacement states and the prefetchers, without its time. A miss is
 * filled before the next access begins, so nothing merges, and no prefetch is dropped for lack of an MSHR. */
#include "sim/memory/levels.h"

static void install(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, uint8_t flags);

static void write_back(struct hierarchy *h, struct cache *below, uint64_t line, uint64_t pc)
{
    uint32_t slot = cache_find(below, line);
    if (slot == NO_SLOT) {
        install(h, below, line, pc, LINE_DIRTY);
        return;
    }
    below->flags[slot] |= LINE_DIRTY;
    cache_touch(below, slot);
}

static void install(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, uint8_t flags)
{
    uint32_t slot = cache_choose_slot(cache, line);
    if (h->recorder)
        recorder_fill(h->recorder, cache, slot, &(struct request){.root.pc = pc, .line = line, .links.flow = MT_NULL},
                      0);
    if (cache->flags[slot] & LINE_DIRTY && cache->below)
        write_back(h, cache->below, cache->lines[slot], pc);
    cache_place(cache, slot, line, flags);
}

static void fetch(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, uint8_t flags);

static void run_prefetcher(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, bool hit)
{
    uint64_t lines[PREFETCH_MAX_LINES];
    unsigned count = cache->prefetcher->observe(cache->prefetcher_state, pc, line, hit, lines);
    for (unsigned i = 0; i < count; i++)
        if (lines[i] <= UINT64_MAX / LINE_BYTES && cache_find(cache, lines[i]) == NO_SLOT)
            fetch(h, cache, lines[i], pc, LINE_PREFETCHED);
}

static inline void look_up(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, uint8_t dirty)
{
    uint32_t slot = cache_find(cache, line);
    if (slot == NO_SLOT) {
        fetch(h, cache, line, pc, dirty);
    } else {
        cache->flags[slot] = (cache->flags[slot] & LINE_DIRTY) | dirty;
        cache_touch(cache, slot);
    }
    if (cache->prefetcher->observe)
        run_prefetcher(h, cache, line, pc, slot != NO_SLOT);
}

static void fetch(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, uint8_t flags)
{
    if (cache->below)
        look_up(h, cache->below, line, pc, 0);
    install(h, cache, line, pc, flags);
}

void hierarchy_warm(struct hierarchy *h, enum access_kind kind, uint64_t address, uint64_t pc)
{
    struct cache *cache = &h->caches[kind == ACCESS_FETCH ? LEVEL_L1I : LEVEL_L1D];
    uint64_t line = address / LINE_BYTES;
    if (machine_idealizes(&h->machine, cache->ideal, pc)) {
        if (!h->machine.ideal.to_pc)
            return;
        if (cache_find(cache, line) == NO_SLOT)
            install(h, cache, line, pc, 0);
    }
    look_up(h, cache, line, pc, kind == ACCESS_STORE ? LINE_DIRTY : 0);
}
