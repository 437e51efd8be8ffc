#include "reduce/whatif/tenure.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

void tenures_free(struct tenures *tenures)
{
    free(tenures->starts);
    free(tenures->ends);
}

/* How many of the sorted values are at most `cycle`. Searches are mostly near the end. */
static size_t reached(const int64_t *values, size_t count, int64_t cycle)
{
    while (count && values[count - 1] > cycle)
        count--;
    return count;
}

int64_t tenures_find(const struct tenures *tenures, int64_t cycle, uint32_t entries)
{
    size_t count = tenures->count;
    if (count < entries)
        return cycle;
    const int64_t *starts = tenures->starts + tenures->first, *ends = tenures->ends + tenures->first;
    size_t started = reached(starts, count, cycle), ended = reached(ends, count, cycle);
    while (started >= ended + entries) {
        cycle = ends[started - entries];
        while (started < count && starts[started] <= cycle)
            started++;
        while (ended < count && ends[ended] <= cycle)
            ended++;
    }
    return cycle;
}

size_t tenures_held(const struct tenures *tenures, int64_t cycle)
{
    if (!tenures->count)
        return 0;
    return reached(tenures->starts + tenures->first, tenures->count, cycle) -
           reached(tenures->ends + tenures->first, tenures->count, cycle);
}

static void insert(int64_t *values, size_t count, int64_t value)
{
    for (; count && values[count - 1] > value; count--)
        values[count] = values[count - 1];
    values[count] = value;
}

static void make_room(struct tenures *tenures)
{
    if (tenures->count >= tenures->capacity / 2) {
        tenures->capacity = 2 * tenures->capacity + 64;
        tenures->starts = xrealloc(tenures->starts, tenures->capacity * sizeof(int64_t));
        tenures->ends = xrealloc(tenures->ends, tenures->capacity * sizeof(int64_t));
    }
    memmove(tenures->starts, tenures->starts + tenures->first, tenures->count * sizeof(int64_t));
    memmove(tenures->ends, tenures->ends + tenures->first, tenures->count * sizeof(int64_t));
    tenures->first = 0;
}

void tenures_add(struct tenures *tenures, int64_t start, int64_t end, int64_t horizon)
{
    while (tenures->count && tenures->ends[tenures->first] <= horizon) {
        tenures->first++;
        tenures->count--;
    }
    if (tenures->first + tenures->count == tenures->capacity)
        make_room(tenures);
    insert(tenures->starts + tenures->first, tenures->count, start);
    insert(tenures->ends + tenures->first, tenures->count, end);
    tenures->count++;
}
