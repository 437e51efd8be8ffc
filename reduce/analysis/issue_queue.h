/* Issue-queue occupancy by path, and how it moves with the right path's delays. */
#ifndef REDUCE_ANALYSIS_ISSUE_QUEUE_H
#define REDUCE_ANALYSIS_ISSUE_QUEUE_H

#include "reduce/analysis/analysis.h"

enum { PATH_RIGHT, PATH_WRONG, PATH_COUNT };

struct correlation {
    int64_t points; /* the different ones; `count` has them by weight */
    double count, mean_x, mean_y, xx, yy, xy;
};

/* Pearson's; null for fewer than three points, or if either variable is constant. */
struct cell correlation_coefficient(const struct correlation *c);

/* Adds the points of `part`, each `weight` times. */
void correlation_add(struct correlation *sum, const struct correlation *part, int64_t weight);

struct issue_queue_totals {
    int64_t inserts[PATH_COUNT];
    int64_t seen[PATH_COUNT]; /* the sum of the occupancies that those inserts found */
    int64_t entry_cycles[PATH_COUNT];
    int64_t displaced;                          /* right-path inserts that found a wrong-path entry */
    struct correlation dispatch_delay, iq_wait; /* against the wrong path's entries, over the bins */
};

/* Means over 256 cycles in which the right path dispatched something. The delays are the right path's. */
struct issue_queue_bin {
    int64_t from_cycle;
    double wrong_path_entries, dispatch_delay, iq_wait;
};

typedef void issue_queue_visitor(void *context, const struct issue_queue_bin *bin);

/* Fills `totals`, and visits the bins in order unless `visit` is null. False, with a note, if the source lacks what
 * that needs. */
bool issue_queue_measure(struct analysis *analysis, struct table *table, struct issue_queue_totals *totals,
                         issue_queue_visitor *visit, void *context);

#endif
