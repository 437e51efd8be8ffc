/* The sites of some losses, grouped by the function that the user would edit. */
#ifndef REDUCE_FINDINGS_HOTSPOTS_H
#define REDUCE_FINDINGS_HOTSPOTS_H

#include "reduce/findings/losses.h"

struct hotspot {
    const struct loss_site *const *sites;
    size_t site_count;
    const struct loss_site *top;
    struct place place;
    bool spread;       /* it has the sites of several functions, and `place` is the one under which most of them run */
    int64_t functions; /* how many */
    int64_t cycles, waited_cycles, missed_cycles, instances;
    int64_t from_pc, to_pc;
};

enum grouping {
    BY_FUNCTION,           /* outside library calls */
    BY_FUNCTION_OR_SPREAD, /* the same, but many small functions that add up to much make one hotspot */
    ALL_TOGETHER,          /* outside library calls */
    ALL_WITH_LIBRARIES,
    BY_LIBRARY_CALL, /* the user's function, and the library's */
};

struct hotspots {
    struct hotspot *at; /* largest first */
    size_t count;
    const struct loss_site **sites;
};

/* `losses` is a union of LOSS(). Hotspots under the window's `least_cycles` are left out. */
struct hotspots hotspots_find(const struct window_facts *facts, unsigned losses, enum grouping grouping);
void hotspots_release(struct hotspots *hotspots);

typedef void hotspot_judge(struct window_facts *facts, const struct hotspot *hotspot);
/* Finds them, has each one judged, and releases them. Returns true, as a mechanism that cannot fail does. */
bool hotspots_judge(struct window_facts *facts, unsigned losses, enum grouping grouping, hotspot_judge *judge);

/* A finding at its place, that explains its cycles and the misses that it waits for. */
struct finding *hotspot_finding(struct window_facts *facts, enum mechanism_kind mechanism,
                                const struct hotspot *hotspot);
/* For one that is spread, appends a sentence with the functions that have most of it. */
void hotspot_name_largest(const struct window_facts *facts, const struct hotspot *hotspot, char **text);
/* Whether the operations of its function spend longer in waiting for units than in executing. Their latency is then
 * part of the cost of queueing, and no chain's. */
bool hotspot_queues(const struct window_facts *facts, const struct hotspot *hotspot);
/* Its cycles of some losses. */
int64_t hotspot_cycles(const struct hotspot *hotspot, unsigned losses);

#endif
