#include "reduce/whatif/calendar.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

static struct calendar_day *empty_days(const struct calendar *calendar, int64_t count)
{
    struct calendar_day *days = xmalloc((size_t)count * sizeof *days);
    for (int64_t i = 0; i < count; i++)
        days[i] = calendar->empty;
    return days;
}

void calendar_init(struct calendar *calendar, const struct machine *machine)
{
    enum { FIRST_DAYS = 256 };
    uint32_t room[SLOTS_BYTE + 1] = {[SLOTS_BYTE] = machine->core.width};
    pipeline_pools(machine, room);
    *calendar = (struct calendar){.mask = FIRST_DAYS - 1, .entries = machine->core.iq};
    for (int i = 0; i <= SLOTS_BYTE; i++)
        calendar->empty.room |= (uint64_t)(CALENDAR_FULL - room[i]) << 8 * i;
    calendar->days = empty_days(calendar, FIRST_DAYS);
}

void calendar_free(struct calendar *calendar)
{
    free(calendar->days);
}

void calendar_grow(struct calendar *calendar, int64_t cycle)
{
    int64_t mask = (int64_t)next_power_of_two((uint64_t)(cycle - calendar->now + 1)) - 1;
    struct calendar_day *days = empty_days(calendar, mask + 1);
    for (int64_t day = calendar->now + 1; day <= calendar->now + calendar->mask; day++)
        days[day & mask] = calendar->days[day & calendar->mask];
    free(calendar->days);
    calendar->days = days;
    calendar->mask = mask;
}
