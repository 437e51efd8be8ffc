/* Warming: what traffic.c does to the lines, their replacement states and the prefetchers, without its time. A miss is
 * filled before the next access begins, so nothing merges, and no prefetch is dropped for lack of an MSHR. */
#include "sim/memory/levels.h"

/* The access at the root, which a trace names as the evictor of what is displaced. */
struct origin {
    uint64_t pc;
    enum access_kind kind;
};

static void install(struct hierarchy *h, struct cache *cache, uint64_t line, struct origin origin, uint8_t flags);

static inline void touch(struct hierarchy *h, struct cache *cache, uint32_t slot, uint8_t flags)
{
    cache->flags[slot] = flags;
    cache_touch(cache, slot);
    if (h->recorder)
        recorder_use_line(h->recorder, cache->level, cache->lines[slot]);
}

static void write_back(struct hierarchy *h, struct cache *below, uint64_t line, uint64_t pc)
{
    uint32_t slot = cache_find(below, line);
    if (slot == NO_SLOT)
        install(h, below, line, (struct origin){pc, ACCESS_WRITEBACK}, LINE_DIRTY);
    else
        touch(h, below, slot, below->flags[slot] | LINE_DIRTY);
}

static void install(struct hierarchy *h, struct cache *cache, uint64_t line, struct origin origin, uint8_t flags)
{
    uint32_t slot = cache_choose_slot(cache, line);
    if (h->recorder) {
        struct request fill = {.root = {.pc = origin.pc, .kind = (uint8_t)origin.kind}, .links.flow = MT_NULL};
        recorder_use_line(h->recorder, cache->level, line);
        recorder_fill(h->recorder, cache, slot, &fill, 0);
    }
    if (cache->flags[slot] & LINE_DIRTY && cache->below)
        write_back(h, cache->below, cache->lines[slot], origin.pc);
    cache_place(cache, slot, line, flags);
}

static void fetch(struct hierarchy *h, struct cache *cache, uint64_t line, struct origin origin, uint8_t flags);

static void run_prefetcher(struct hierarchy *h, struct cache *cache, uint64_t line, uint64_t pc, bool hit)
{
    uint64_t lines[PREFETCH_MAX_LINES];
    unsigned count = cache->prefetcher->observe(cache->prefetcher_state, pc, line, hit, lines);
    for (unsigned i = 0; i < count; i++)
        if (lines[i] <= UINT64_MAX / LINE_BYTES && cache_find(cache, lines[i]) == NO_SLOT)
            fetch(h, cache, lines[i], (struct origin){pc, ACCESS_PREFETCH}, LINE_PREFETCHED);
}

static inline void look_up(struct hierarchy *h, struct cache *cache, uint64_t line, struct origin origin, uint8_t dirty)
{
    uint32_t slot = cache_find(cache, line);
    if (slot == NO_SLOT)
        fetch(h, cache, line, origin, dirty);
    else
        touch(h, cache, slot, (cache->flags[slot] & LINE_DIRTY) | dirty);
    if (cache->prefetcher->observe)
        run_prefetcher(h, cache, line, origin.pc, slot != NO_SLOT);
}

static void fetch(struct hierarchy *h, struct cache *cache, uint64_t line, struct origin origin, uint8_t flags)
{
    if (cache->below)
        look_up(h, cache->below, line, origin, 0);
    install(h, cache, line, origin, flags);
}

void hierarchy_warm(struct hierarchy *h, enum access_kind kind, uint64_t address, uint64_t pc)
{
    struct cache *cache = &h->caches[kind == ACCESS_FETCH ? LEVEL_L1I : LEVEL_L1D];
    uint64_t line = address / LINE_BYTES;
    if (machine_idealizes(&h->machine, cache->ideal, pc)) {
        if (!h->machine.ideal.to_pc)
            return;
        if (cache_find(cache, line) == NO_SLOT)
            install(h, cache, line, (struct origin){pc, ACCESS_PREFETCH}, 0);
    }
    look_up(h, cache, line, (struct origin){pc, kind}, kind == ACCESS_STORE ? LINE_DIRTY : 0);
}
