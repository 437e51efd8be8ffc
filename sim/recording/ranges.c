#include "sim/recording/ranges.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"

void ranges_add(struct ranges *set, struct recorded_range range)
{
    ARRAY_RESERVE(set->ranges, set->capacity, set->count + 1);
    if (range.start < range.end)
        set->ranges[set->count++] = range;
}

void ranges_join(struct ranges *set)
{
    SORT_BY_KEY(set->ranges, set->count);
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (count && set->ranges[i].start <= set->ranges[count - 1].end)
            set->ranges[count - 1].end = max_u64(set->ranges[count - 1].end, set->ranges[i].end);
        else
            set->ranges[count++] = set->ranges[i];
    }
    set->count = count;
}

static const struct recorded_range *last_from(const struct ranges *set, uint64_t value)
{
    return SORTED_FLOOR(set->ranges, set->count, (int64_t)min_u64(value, INT64_MAX));
}

bool ranges_touch(const struct ranges *set, struct recorded_range range)
{
    const struct recorded_range *last = range.start < range.end ? last_from(set, range.end - 1) : NULL;
    return last && last->end > range.start;
}

bool ranges_cover(const struct ranges *set, struct recorded_range range)
{
    const struct recorded_range *last = last_from(set, range.start);
    return last && last->end >= range.end;
}

void ranges_release(struct ranges *set)
{
    free(set->ranges);
    *set = (struct ranges){0};
}
