/* Least recently used: a line's state is the time of its last use. */
#include "sim/memory/replacement.h"

static uint64_t fill(uint64_t stamp)
{
    return stamp;
}

static uint64_t hit(uint64_t state, uint64_t stamp)
{
    (void)state;
    return stamp;
}

static uint32_t victim(uint64_t *states, uint32_t ways)
{
    uint32_t oldest = 0;
    for (uint32_t way = 1; way < ways; way++)
        oldest = states[way] < states[oldest] ? way : oldest;
    return oldest;
}

const struct replacement_ops lru_ops = {"lru", fill, hit, victim};
