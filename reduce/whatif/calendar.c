#include "reduce/whatif/calendar.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

void calendar_init(struct calendar *calendar, const struct machine *machine)
{
    enum { FIRST_DAYS = 512 };
    *calendar = (struct calendar){
        .days = xcalloc(FIRST_DAYS, sizeof *calendar->days), .mask = FIRST_DAYS - 1, .width = machine->core.width};
    pipeline_pools(machine, calendar->units);
}

void calendar_free(struct calendar *calendar)
{
    free(calendar->days);
}

void calendar_grow(struct calendar *calendar, int64_t cycle)
{
    int64_t mask = (int64_t)next_power_of_two((uint64_t)(cycle - calendar->now + 1)) - 1;
    struct calendar_day *days = xcalloc((size_t)mask + 1, sizeof *days);
    for (int64_t day = calendar->now + 1; day <= calendar->now + calendar->mask; day++)
        days[day & mask] = calendar->days[day & calendar->mask];
    free(calendar->days);
    calendar->days = days;
    calendar->mask = mask;
}
