#include "reduce/whatif/occupancy.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

void occupancy_free(struct occupancy *occupancy)
{
    free(occupancy->starts);
    free(occupancy->ends);
}

/* How many of the sorted values are at most `cycle`. Searches are mostly near the end. */
static size_t reached(const int64_t *values, size_t count, int64_t cycle)
{
    while (count && values[count - 1] > cycle)
        count--;
    return count;
}

int64_t occupancy_find(struct occupancy *occupancy, int64_t cycle, uint32_t entries)
{
    size_t count = occupancy->count;
    if (count < entries)
        return cycle;
    if (cycle >= occupancy->full_from && cycle <= occupancy->full_until)
        cycle = occupancy->full_until;
    else
        occupancy->full_from = cycle;
    const int64_t *starts = occupancy->starts + occupancy->first, *ends = occupancy->ends + occupancy->first;
    size_t started = reached(starts, count, cycle), ended = reached(ends, count, cycle);
    while (started >= ended + entries) {
        cycle = ends[started - entries];
        while (started < count && starts[started] <= cycle)
            started++;
        while (ended < count && ends[ended] <= cycle)
            ended++;
    }
    return occupancy->full_until = cycle;
}

static void insert(int64_t *values, size_t count, int64_t value)
{
    for (; count && values[count - 1] > value; count--)
        values[count] = values[count - 1];
    values[count] = value;
}

static void make_room(struct occupancy *occupancy)
{
    if (occupancy->count >= occupancy->capacity / 2) {
        occupancy->capacity = 2 * occupancy->capacity + 64;
        occupancy->starts = xrealloc(occupancy->starts, occupancy->capacity * sizeof(int64_t));
        occupancy->ends = xrealloc(occupancy->ends, occupancy->capacity * sizeof(int64_t));
    }
    memmove(occupancy->starts, occupancy->starts + occupancy->first, occupancy->count * sizeof(int64_t));
    memmove(occupancy->ends, occupancy->ends + occupancy->first, occupancy->count * sizeof(int64_t));
    occupancy->first = 0;
}

void occupancy_add(struct occupancy *occupancy, int64_t start, int64_t end, int64_t horizon)
{
    while (occupancy->count && occupancy->ends[occupancy->first] <= horizon) {
        occupancy->first++;
        occupancy->count--;
    }
    if (occupancy->first + occupancy->count == occupancy->capacity)
        make_room(occupancy);
    insert(occupancy->starts + occupancy->first, occupancy->count, start);
    insert(occupancy->ends + occupancy->first, occupancy->count, end);
    occupancy->count++;
}
