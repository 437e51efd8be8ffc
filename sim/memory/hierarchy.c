/* Building the hierarchy for a machine, and taking it down. */
#include "common/alloc.h"
#include "sim/memory/levels.h"
#include <stdlib.h>

static const struct cache_settings *settings_of(const struct machine *machine, enum level level)
{
    const struct cache_settings *all[CACHE_COUNT] = {[LEVEL_L1I] = &machine->l1i,
                                                     [LEVEL_L1D] = &machine->l1d,
                                                     [LEVEL_L2] = &machine->l2,
                                                     [LEVEL_LLC] = &machine->llc};
    return all[level];
}

bool hierarchy_validate(const struct machine *machine, struct error *err)
{
    for (enum level level = LEVEL_L1I; level <= LEVEL_LLC; level++)
        if (!cache_validate(level, settings_of(machine, level), err))
            return false;
    return true;
}

struct hierarchy *hierarchy_create(const struct machine *machine, completion_handler *handler, void *context)
{
    struct hierarchy *h = xcalloc(1, sizeof *h);
    h->handler = handler;
    h->context = context;
    h->requests.object_bytes = sizeof(struct request);
    h->targets.object_bytes = sizeof(struct target);
    h->completions.object_bytes = sizeof(struct completion);
    for (enum level level = LEVEL_L1I; level <= LEVEL_LLC; level++)
        cache_init(&h->caches[level], level, settings_of(machine, level));
    h->machine = *machine;
    h->caches[LEVEL_L1I].ideal = machine->ideal.l1i;
    h->caches[LEVEL_L1D].ideal = machine->ideal.l1d;
    h->caches[LEVEL_L1I].below = h->caches[LEVEL_L1D].below = &h->caches[LEVEL_L2];
    h->caches[LEVEL_L2].below = &h->caches[LEVEL_LLC];
    dram_init(&h->dram, &machine->dram, machine->core.frequency_mhz);
    return h;
}

static void discard(void *context, const struct completion *completion)
{
    (void)context;
    (void)completion;
}

static void finish_trace(struct hierarchy *h)
{
    hierarchy_trace_end(h);
    h->handler = discard;
    hierarchy_advance(h, NEVER);
    recorder_destroy(h->recorder);
}

void hierarchy_destroy(struct hierarchy *h)
{
    if (!h)
        return;
    if (h->recorder)
        finish_trace(h);
    for (int level = 0; level < CACHE_COUNT; level++)
        cache_free(&h->caches[level]);
    dram_free(&h->dram);
    event_queue_free(&h->events);
    pool_free(&h->requests);
    pool_free(&h->targets);
    pool_free(&h->completions);
    free(h);
}
