/* What older instructions have booked of each future cycle's units. It also counts the issue queue. */
#ifndef REDUCE_WHATIF_CALENDAR_H
#define REDUCE_WHATIF_CALENDAR_H

#include "sim/machine/pipeline.h"

enum { SLOTS_BYTE = POOL_COUNT, CALENDAR_FULL = 128 };

struct calendar_day {
    uint64_t room; /* a byte for each pool and one for issue slots, biased so that its top bit is set when it is full */
};

struct calendar {
    struct calendar_day *days; /* a ring, for the cycles after `now` */
    int64_t mask, now;
    uint32_t waiting; /* instructions that issue after `now` */
    uint32_t entries; /* of the issue queue */
    struct calendar_day empty;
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
        waiting -= (uint32_t)((day->room - calendar->empty.room) >> 8 * SLOTS_BYTE);
        *day = calendar->empty;
    }
    calendar->waiting = waiting;
    return calendar->now = now;
}

static inline uint64_t calendar_use(unsigned pool)
{
    return UINT64_C(1) << 8 * pool | UINT64_C(1) << 8 * SLOTS_BYTE;
}

/* The first cycle from `ready` on, which is after `now`, with a free unit and an issue slot. */
static inline int64_t calendar_find(struct calendar *calendar, unsigned pool, int64_t ready)
{
    int64_t cycle = ready;
    for (; cycle - calendar->now <= calendar->mask; cycle++) {
        const struct calendar_day *day = &calendar->days[cycle & calendar->mask];
        if (!(day->room & calendar_use(pool) * CALENDAR_FULL))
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

/* An instruction issues in `cycle`, after `now`, and holds its unit for `cycles`. Where older instructions have booked
 * all the units, the rest of its work is booked later: it would have delayed them by as much. */
static inline void calendar_book(struct calendar *calendar, unsigned pool, int64_t cycle, int64_t cycles)
{
    if (cycle - calendar->now > calendar->mask)
        calendar_grow(calendar, cycle);
    calendar->days[cycle & calendar->mask].room += calendar_use(pool);
    calendar->waiting++;
    for (uint64_t unit = UINT64_C(1) << 8 * pool; cycles > 1;) {
        if (++cycle - calendar->now > calendar->mask)
            calendar_grow(calendar, cycle);
        uint64_t *room = &calendar->days[cycle & calendar->mask].room;
        if (!(*room & unit * CALENDAR_FULL)) {
            *room += unit;
            cycles--;
        }
    }
}

#endif
