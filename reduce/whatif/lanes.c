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

void reach_add(struct reach *reach, int lane, int64_t back, int64_t delay)
{
    int i = 0;
    while (i < reach->count && reach->back[i] != back)
        i++;
    if (i == reach->count) {
        reach->back[reach->count++] = back;
        cycles_set_long_ago(&reach->delay[i]);
    }
    reach->delay[i].at[lane] = delay;
}
