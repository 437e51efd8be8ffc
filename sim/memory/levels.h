/* The hierarchy's insides, for the files of this folder. */
#ifndef SIM_MEMORY_LEVELS_H
#define SIM_MEMORY_LEVELS_H

#include "sim/memory/cache.h"
#include "sim/memory/dram.h"
#include "sim/memory/event_queue.h"
#include "sim/memory/pool.h"
#include "sim/memory/recorder.h"

struct hierarchy {
    struct machine machine;
    struct event_queue events;
    struct dram dram;
    struct object_pool requests, targets, completions;
    completion_handler *handler;
    void *context;
    struct recorder *recorder;        /* null when untraced */
    struct cache caches[CACHE_COUNT]; /* by enum level */
};

#endif
