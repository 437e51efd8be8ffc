/* A prefetcher. It watches the look-ups of one cache, and names lines for that cache to fetch. */
#ifndef SIM_MEMORY_PREFETCHER_H
#define SIM_MEMORY_PREFETCHER_H

#include "common/error.h"
#include <stddef.h>
#include <stdint.h>

enum { PREFETCH_MAX_LINES = 8 };

/* A line is an address divided by LINE_BYTES. */
struct prefetcher_ops {
    const char *name;
    size_t state_bytes; /* zeroed at the start */
    /* Returns how many lines it wrote. The cache drops those that it has, is fetching, or has no free MSHR for. */
    unsigned (*observe)(void *state, uint64_t pc, uint64_t line, bool hit, uint64_t lines[PREFETCH_MAX_LINES]);
};

const struct prefetcher_ops *prefetcher_find(const char *name, struct error *err);

#endif
