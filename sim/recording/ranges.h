/* A set of positions or clocks. A zeroed struct is empty. */
#ifndef SIM_RECORDING_RANGES_H
#define SIM_RECORDING_RANGES_H

#include "sim/recording/model.h"

struct ranges {
    struct recorded_range *ranges;
    size_t count, capacity;
};

void ranges_add(struct ranges *set, struct recorded_range range);
/* Sorts the ranges and joins those that touch, as the two questions need. */
void ranges_join(struct ranges *set);
bool ranges_touch(const struct ranges *set, struct recorded_range range);
bool ranges_cover(const struct ranges *set, struct recorded_range range);
void ranges_release(struct ranges *set);

#endif
