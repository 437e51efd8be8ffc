/* The changes that relieve cache misses: a cache that holds the data, a prefetcher that brings it early, or room for
 * more misses at once. */
#include "common/alloc.h"
#include "reduce/fixes/offer.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A cache grows at most MOST_TIMES, and by BLIND_TIMES where the footprint is not known or does not fit. */
enum { MOST_TIMES = 8, BLIND_TIMES = 4, USUAL_FTQ = 24 };

static const struct {
    const char *name;
    enum level below;
} levels[LEVEL_COUNT] = {
    [LEVEL_L1I] = {"L1I", LEVEL_L2},
    [LEVEL_L1D] = {"L1D", LEVEL_L2},
    [LEVEL_L2] = {"L2", LEVEL_LLC},
    [LEVEL_LLC] = {"last-level cache", LEVEL_DRAM},
    [LEVEL_DRAM] = {"DRAM controller", LEVEL_DRAM},
};

static enum level served_by(const struct offers *offers)
{
    enum level level = offers->needs.served_by;
    return level == LEVEL_L2 || level == LEVEL_LLC ? level : LEVEL_DRAM;
}

/* From a load's issue to its data, with nothing in the way. */
static double cycles_from(const struct machine *machine, enum level served)
{
    const struct dram_settings *dram = &machine->dram;
    double cycles = machine->l1d.latency, dram_ps = dram->controller_ps + dram->trcd_ps + dram->tcl_ps + dram->burst_ps;
    double further[LEVEL_COUNT] = {[LEVEL_L2] = machine->l2.link + machine->l2.latency,
                                   [LEVEL_LLC] = machine->llc.link + machine->llc.latency,
                                   [LEVEL_DRAM] = dram_ps * machine->core.frequency_mhz / 1e6};
    for (enum level level = LEVEL_L1D; served != LEVEL_L1I && level != served;)
        cycles += further[level = levels[level].below];
    return cycles;
}

static double wins_by_hitting(const struct offers *offers, enum level level)
{
    return 1 - cycles_from(&offers->machine, level) / cycles_from(&offers->machine, served_by(offers));
}

/* Other data needs some room too. Returns whether the larger cache would hold the footprint. */
static bool offer_larger_cache(struct offers *offers, enum level level, bool even_if_too_small)
{
    int64_t size = resize_cache_of(&offers->machine, level)->size, bytes = offers->needs.bytes;
    uint32_t times = offer_times_to_cover(size, bytes + bytes / 16);
    struct machine larger = resize_cache(offers->machine, level, times);
    bool holds = bytes && times <= MOST_TIMES && resize_cache_of(&larger, level)->size >= bytes;
    char *meaning = xformat("a larger %s", levels[level].name);
    if (holds)
        offer_larger(offers, larger, resize_cache(offers->machine, level, times < MOST_TIMES ? 2 * times : times),
                     bytes > size / 2 ? wins_by_hitting(offers, level) : WINS_UNKNOWN, meaning);
    else if (even_if_too_small)
        offer(offers, resize_cache(offers->machine, level, BLIND_TIMES), WINS_UNKNOWN, "%s", meaning);
    free(meaning);
    return holds;
}

/* The last cache that misses is worth a try whatever the footprint, since some data is used more than the rest. */
static void offer_larger_caches(struct offers *offers, enum level first)
{
    for (enum level level = first; level != served_by(offers); level = levels[level].below)
        offer_larger_cache(offers, level, levels[level].below == served_by(offers) || !offers->needs.bytes);
}

static struct machine with_prefetcher(struct machine machine, enum level level, const char *name)
{
    snprintf(resize_cache_of(&machine, level)->prefetcher, MACHINE_NAME_BYTES, "%s", name);
    return machine;
}

/* Prefetches into the L1D take its few MSHRs, which those into the L2 do not. */
static void offer_prefetchers(struct offers *offers)
{
    double wins = offers->needs.stride_bytes ? WINS_HALF : WINS_UNKNOWN;
    offer(offers, with_prefetcher(offers->machine, LEVEL_L1D, "stride"), wins / 2, "a stride prefetcher in the L1D");
    if (served_by(offers) != LEVEL_L2)
        offer(offers, with_prefetcher(offers->machine, LEVEL_L2, "stride"), wins / 2, "a stride prefetcher in the L2");
}

static void offer_no_prefetcher(struct offers *offers, double wins)
{
    struct machine none = offers->machine;
    for (enum level level = LEVEL_L1D; level != LEVEL_DRAM; level = levels[level].below)
        none = with_prefetcher(none, level, "none");
    offer(offers, none, wins, "no prefetching of data");
}

static void offer_mshrs(struct offers *offers, double wins)
{
    offer_steps(offers, resize_mshrs, wins, "room for more cache misses at once");
}

static void offer_window(struct offers *offers, double wins)
{
    offer_steps(offers, resize_window, wins, "a larger instruction window");
}

static void offer_faster_level(struct offers *offers)
{
    enum level level = served_by(offers);
    offer(offers, resize_level_latency(offers->machine, level), WINS_UNKNOWN, "a faster %s", levels[level].name);
}

void offer_for_code_footprint(struct offers *offers)
{
    struct machine ahead = offers->machine;
    offer_larger_caches(offers, LEVEL_L1I);
    ahead.fetch.ftq = ahead.fetch.ftq < USUAL_FTQ ? USUAL_FTQ : ahead.fetch.ftq;
    offer(offers, ahead, offers->machine.fetch.ftq ? WINS_UNKNOWN : WINS_HALF, "fetch that runs further ahead");
    offer(offers, with_prefetcher(offers->machine, LEVEL_L1I, "next-line"), WINS_UNKNOWN,
          "a next-line prefetcher in the L1I");
    offer(offers, resize_btb(offers->machine, 4), WINS_UNKNOWN, "a larger branch target buffer");
}

void offer_for_cold(struct offers *offers)
{
    offer_prefetchers(offers);
    offer_mshrs(offers, WINS_UNKNOWN);
    offer_window(offers, WINS_UNKNOWN);
}

/* A policy that resists scans keeps a part of a footprint that is too large, where LRU keeps none. */
void offer_for_capacity(struct offers *offers)
{
    offer_larger_caches(offers, LEVEL_L1D);
    offer_for_cold(offers);
    for (enum level level = LEVEL_L1D; level != served_by(offers); level = levels[level].below) {
        struct machine resistant = offers->machine;
        snprintf(resize_cache_of(&resistant, level)->replacement, MACHINE_NAME_BYTES, "srrip");
        if (levels[level].below == served_by(offers))
            offer(offers, resistant, WINS_UNKNOWN, "a replacement policy that resists scans");
    }
}

void offer_for_conflict(struct offers *offers)
{
    const struct finding_needs *needs = &offers->needs;
    for (enum level level = LEVEL_L1D; level != served_by(offers); level = levels[level].below) {
        const struct cache_settings *cache = resize_cache_of(&offers->machine, level);
        struct machine wider = resize_ways(offers->machine, level, offer_times_to_cover(cache->ways, needs->ways));
        double wins = needs->bytes <= cache->size ? wins_by_hitting(offers, level) : WINS_UNKNOWN;
        if (resize_cache_of(&wider, level)->ways >= needs->ways)
            offer(offers, wider, needs->ways ? wins : WINS_UNKNOWN, "more ways in the %s", levels[level].name);
        offer(offers, resize_to_odd_sets(offers->machine, level), wins,
              "an odd number of sets in the %s, which spreads the addresses over all of them", levels[level].name);
    }
    for (enum level level = LEVEL_L1D; level != served_by(offers); level = levels[level].below)
        if (levels[level].below == served_by(offers))
            offer(offers, resize_cache(offers->machine, level, BLIND_TIMES), WINS_UNKNOWN, "a larger %s",
                  levels[level].name);
}

void offer_for_chase(struct offers *offers)
{
    offer_larger_caches(offers, LEVEL_L1D);
    offer_faster_level(offers);
    offer_prefetchers(offers);
}

void offer_for_pollution(struct offers *offers)
{
    offer_no_prefetcher(offers, WINS_ALL);
    for (enum level level = LEVEL_L1D; level != LEVEL_DRAM; level = levels[level].below)
        if (strcmp(resize_cache_of(&offers->machine, level)->prefetcher, "none") != 0)
            offer(offers, with_prefetcher(offers->machine, level, "stride"), WINS_UNKNOWN,
                  "a more selective prefetcher in the %s", levels[level].name);
    offer_larger_caches(offers, LEVEL_L1D);
}

void offer_for_bandwidth(struct offers *offers)
{
    offer_steps(offers, resize_dram_bus, WINS_HALF, "a faster or wider DRAM bus");
    offer_larger_cache(offers, LEVEL_LLC, true);
    offer_no_prefetcher(offers, WINS_UNKNOWN);
}

void offer_for_mshr_limit(struct offers *offers)
{
    offer_mshrs(offers, WINS_HALF);
    offer_larger_caches(offers, LEVEL_L1D);
    offer_prefetchers(offers);
}

void offer_for_window_limit(struct offers *offers)
{
    offer_window(offers, WINS_HALF);
    offer_larger_caches(offers, LEVEL_L1D);
    offer_prefetchers(offers);
}

void offer_for_store_queue(struct offers *offers)
{
    offer_steps(offers, resize_store_queue, WINS_HALF, "a larger store queue");
    offer_larger_caches(offers, LEVEL_L1D);
    offer_mshrs(offers, WINS_UNKNOWN);
    offer_prefetchers(offers);
}
