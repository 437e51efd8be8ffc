/* Multiplying counts by a fraction, so that parts still add up to their whole. */
#ifndef REDUCE_ANALYSIS_SCALE_H
#define REDUCE_ANALYSIS_SCALE_H

#include <stdint.h>

/* A count of `from` becomes one of `to`. */
struct scale {
    int64_t to, from;
};

/* To the nearest whole number. `count` is not negative. */
static inline int64_t scale_count(struct scale scale, int64_t count)
{
    return scale.to == scale.from ? count : (int64_t)(((__int128)count * scale.to + scale.from / 2) / scale.from);
}

/* One of several parts, which it adds to their `sum` so far. It is the running sum that is rounded, so each part is
 * less than 1 off, and together they make exactly their scaled sum. */
static inline int64_t scale_part(struct scale scale, int64_t *sum, int64_t part)
{
    int64_t before = scale_count(scale, *sum);
    return scale_count(scale, *sum += part) - before;
}

#endif
