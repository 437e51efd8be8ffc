/* What every way of choosing regions has in common. */
#ifndef SIM_REGIONS_CHOICE_H
#define SIM_REGIONS_CHOICE_H

#include "common/json.h"

/* A last, shorter interval is a region of its own when it is more than this share of the program. */
#define TAIL_SHARE 0.01

static inline bool choice_has_tail(uint64_t instructions, uint64_t length, size_t most_regions)
{
    return (double)(instructions % length) > TAIL_SHARE * (double)instructions &&
           (most_regions > 1 || instructions < length);
}

static inline json_t *choice_region(uint64_t interval, uint64_t weight)
{
    return json_pack("{sI sI}", "interval", (json_int_t)interval, "weight", (json_int_t)weight);
}

#endif
