/* A run that does not record some wait counts its cycles under other causes. Beside a run that does, that would look
 * like a difference, so those causes become one group in both. */
#ifndef REDUCE_DIFF_BLIND_SPOTS_H
#define REDUCE_DIFF_BLIND_SPOTS_H

#include "reduce/diff/side.h"

struct cause_groups {
    unsigned members[CAUSE_COUNT]; /* of each cause's group, a bit for each */
    char *names[CAUSE_COUNT];      /* of each cause's group, as in "dram+dram-queue" */
};

/* Each merger gets a note in `table`. */
struct cause_groups cause_groups_find(const struct side sides[2], struct table *table);
void cause_groups_release(struct cause_groups *groups);

#endif
