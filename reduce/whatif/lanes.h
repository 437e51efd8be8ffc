/* Several machines are replayed side by side, one in each lane, so that a vector instruction serves them all. */
#ifndef REDUCE_WHATIF_LANES_H
#define REDUCE_WHATIF_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 8 };

/* Before every cycle, and safe to add to itself. */
#define LONG_AGO (INT64_MIN / 4)

#define LANE_INLINE static inline __attribute__((always_inline))

/* A cycle for each lane. */
struct cycles {
    _Alignas(64) int64_t at[LANES];
};

/* When something happened to each of the last instructions, or to the last entries taken of a queue. */
struct timeline {
    struct cycles *ring;
    int64_t count, mask;
};

/* How far back each lane looks. Most lanes agree, so it is kept as the few distinct distances. */
struct lookback {
    int count;
    int64_t back[LANES];
    struct cycles delay[LANES]; /* LONG_AGO in the lanes that have another distance */
};

void timeline_init(struct timeline *timeline, int64_t length);
void lookback_add(struct lookback *lookback, int lane, int64_t back, int64_t delay);

LANE_INLINE struct cycles *timeline_back(const struct timeline *timeline, int64_t back)
{
    return &timeline->ring[(timeline->count - back) & timeline->mask];
}

/* One beyond the ring left the core long ago; the ring's oldest, which did too, stands for it. */
LANE_INLINE const struct cycles *timeline_older(const struct timeline *timeline, int64_t back)
{
    return timeline_back(timeline, back < timeline->mask ? back : timeline->mask);
}

LANE_INLINE struct cycles *timeline_add(struct timeline *timeline)
{
    return &timeline->ring[timeline->count++ & timeline->mask];
}

LANE_INLINE void cycles_set_long_ago(struct cycles *cycles)
{
    for (int lane = 0; lane < LANES; lane++)
        cycles->at[lane] = LONG_AGO;
}

LANE_INLINE void cycles_set_after(struct cycles *restrict cycles, const struct cycles *restrict input, int64_t delay)
{
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        cycles->at[lane] = input->at[lane] + delay;
}

LANE_INLINE void cycles_follow(struct cycles *restrict cycles, const struct cycles *restrict input, int64_t delay)
{
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        cycles->at[lane] = input->at[lane] + delay > cycles->at[lane] ? input->at[lane] + delay : cycles->at[lane];
}

LANE_INLINE void cycles_follow_each(struct cycles *restrict cycles, const struct cycles *restrict input,
                                    const struct cycles *restrict delay)
{
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        int64_t arrival = input->at[lane] + delay->at[lane];
        cycles->at[lane] = arrival > cycles->at[lane] ? arrival : cycles->at[lane];
    }
}

LANE_INLINE bool cycles_any_later(const struct cycles *cycles, const struct cycles *others)
{
    int64_t signs = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        signs |= others->at[lane] - cycles->at[lane];
    return signs < 0;
}

LANE_INLINE void cycles_follow_lookback(struct cycles *cycles, const struct timeline *timeline,
                                        const struct lookback *lookback)
{
    for (int i = 0; i < lookback->count; i++)
        cycles_follow_each(cycles, timeline_back(timeline, lookback->back[i]), &lookback->delay[i]);
}

#endif
