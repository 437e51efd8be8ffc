/* What older instructions have booked of each future cycle's units. It also counts the issue queue. */
#ifndef REDUCE_WHATIF_CALENDAR_H
#define REDUCE_WHATIF_CALENDAR_H

#include "sim/machine/pipeline.h"

struct calendar_day {
    _Alignas(8) uint8_t used[POOL_COUNT];
    uint8_t issued;
};

struct calendar {
    struct calendar_day *days; /* a ring, for the cycles after `now` */
    int64_t mask, now;
    uint32_t waiting; /* instructions that issue after `now` */
    uint32_t units[POOL_COUNT], width;
    struct {
        int64_t from, until;
    } full[POOL_COUNT]; /* a stretch in which the pool is known to have no room */
};

void calendar_init(struct calendar *calendar, const struct machine *machine);
void calendar_free(struct calendar *calendar);
void calendar_grow(struct calendar *calendar, int64_t cycle);

/* Moves on to `cycle`, and further until fewer than `entries` instructions wait. Returns where it stops. */
static inline int64_t calendar_advance(struct calendar *calendar, int64_t cycle, uint32_t entries)
{
    int64_t now = calendar->now;
    uint32_t waiting = calendar->waiting;
    while (now < cycle || waiting >= entries) {
        struct calendar_day *day = &calendar->days[++now & calendar->mask];
        waiting -= day->issued;
        *day = (struct calendar_day){.issued = 0};
    }
    calendar->waiting = waiting;
    return calendar->now = now;
}

/* The first cycle from `ready` on, which is after `now`, with a free unit and an issue slot. */
static inline int64_t calendar_find(struct calendar *calendar, unsigned pool, int64_t ready)
{
    int64_t cycle = ready;
    for (; cycle - calendar->now <= calendar->mask; cycle++) {
        const struct calendar_day *day = &calendar->days[cycle & calendar->mask];
        if (day->used[pool] < calendar->units[pool] && day->issued < calendar->width)
            break;
        if (cycle >= calendar->full[pool].from && cycle < calendar->full[pool].until)
            cycle = calendar->full[pool].until - 1;
    }
    if (cycle > ready) {
        calendar->full[pool].from = ready;
        calendar->full[pool].until = cycle;
    }
    return cycle;
}

/* An instruction issues in `cycle`, after `now`, and holds its unit for `cycles`. */
static inline void calendar_book(struct calendar *calendar, unsigned pool, int64_t cycle, int64_t cycles)
{
    if (cycle + cycles - calendar->now > calendar->mask)
        calendar_grow(calendar, cycle + cycles);
    calendar->days[cycle & calendar->mask].issued++;
    calendar->waiting++;
    for (int64_t held = 0; held < cycles; held++)
        calendar->days[(cycle + held) & calendar->mask].used[pool]++;
}

#endif
