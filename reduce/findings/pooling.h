/* One cause in many places. Each part may be too small to stand out, though together they are most of the run. */
#ifndef REDUCE_FINDINGS_POOLING_H
#define REDUCE_FINDINGS_POOLING_H

#include "reduce/findings/finding.h"

/* A finding must gain STANDS_OUT_PERCENT of the run, and the first FIRST_PERCENT. Parts that would not be listed are
 * pooled, if they have POOL_PERCENT together. */
enum { STANDS_OUT_PERCENT = 5, FIRST_PERCENT = 10, POOL_PERCENT = 15 };

/* Whether a part of a cause is too small to be listed, given the largest part. */
static inline bool part_is_small(int64_t part, int64_t largest, int64_t cycles)
{
    return 100 * largest < FIRST_PERCENT * cycles || 100 * part < STANDS_OUT_PERCENT * cycles;
}

/* Adds the cycles and the code of `part` to those of `kept`, and releases it. */
void finding_absorb(struct finding *kept, struct finding *part);
/* Makes one finding of the small ones of each mechanism, at the place of the largest. `cycles` are the run's, and the
 * findings are in the order of their gains. */
void findings_pool(struct findings *findings, int64_t cycles);

#endif
