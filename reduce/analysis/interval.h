/* A stretch of cycles. */
#ifndef REDUCE_ANALYSIS_INTERVAL_H
#define REDUCE_ANALYSIS_INTERVAL_H

#include "common/number.h"

/* Cycles from `from` up to, but not including, `to`. */
struct interval {
    int64_t from, to;
};

static inline int64_t interval_length(struct interval interval)
{
    return max_i64(interval.to - interval.from, 0);
}

static inline struct interval interval_clip(struct interval interval, struct interval limits)
{
    return (struct interval){max_i64(interval.from, limits.from), min_i64(interval.to, limits.to)};
}

static inline bool interval_holds(struct interval interval, int64_t cycle)
{
    return cycle >= interval.from && cycle < interval.to;
}

#endif
