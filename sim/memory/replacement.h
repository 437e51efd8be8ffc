/* A replacement policy. It has one word of state for each line, and sees one set at a time. */
#ifndef SIM_MEMORY_REPLACEMENT_H
#define SIM_MEMORY_REPLACEMENT_H

#include "common/error.h"
#include <stdint.h>

/* `stamp` grows with every use of the cache. */
struct replacement_ops {
    const char *name;
    /* The state of a line that has just been filled, and of one that has just been hit. */
    uint64_t (*fill)(uint64_t stamp);
    uint64_t (*hit)(uint64_t state, uint64_t stamp);
    /* The way to empty in a full set. It may change the states. */
    uint32_t (*victim)(uint64_t *states, uint32_t ways);
};

const struct replacement_ops *replacement_find(const char *name, struct error *err);

#endif
