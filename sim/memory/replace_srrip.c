/* Static re-reference interval prediction (Jaleel et al., 2010), two bits with hit priority: a line's state says how
 * far off its next use is thought to be, so a scan does not displace lines that have been reused. */
#include "sim/memory/replacement.h"

enum { NEAR = 0, LONG = 2, DISTANT = 3 };

static uint64_t fill(uint64_t stamp)
{
    (void)stamp;
    return LONG;
}

static uint64_t hit(uint64_t state, uint64_t stamp)
{
    (void)state;
    (void)stamp;
    return NEAR;
}

static uint32_t victim(uint64_t *states, uint32_t ways)
{
    uint32_t farthest = 0;
    for (uint32_t way = 1; way < ways; way++)
        farthest = states[way] > states[farthest] ? way : farthest;
    uint64_t ageing = DISTANT - states[farthest];
    for (uint32_t way = 0; way < ways; way++)
        states[way] += ageing;
    return farthest;
}

const struct replacement_ops srrip_ops = {"srrip", fill, hit, victim};
