#include "reduce/whatif/lanes.h"
#include "common/alloc.h"
#include "common/number.h"

void timeline_init(struct timeline *timeline, int64_t length)
{
    size_t count = next_power_of_two((uint64_t)length + 1);
    *timeline = (struct timeline){xaligned(count * sizeof *timeline->ring), 0, (int64_t)count - 1};
    for (size_t i = 0; i < count; i++)
        cycles_set_long_ago(&timeline->ring[i]);
}

void lookback_add(struct lookback *lookback, int lane, int64_t back, int64_t delay)
{
    int i = 0;
    while (i < lookback->count && lookback->back[i] != back)
        i++;
    if (i == lookback->count) {
        lookback->back[lookback->count++] = back;
        cycles_set_long_ago(&lookback->delay[i]);
    }
    lookback->delay[i].at[lane] = delay;
}
