/* The memory-dependence predictor in replay. The run shows its sets only where an operation had to follow a store that
 * was still in flight. The baseline infers them from that, since on another machine more stores may be in flight. The
 * other machines start from those sets, and add what their own squashes teach. Stores are numbered as instructions,
 * from 1. */
#ifndef REDUCE_WHATIF_ORDERING_H
#define REDUCE_WHATIF_ORDERING_H

#include "reduce/whatif/graph.h"
#include "reduce/whatif/lanes.h"
#include "sim/machine/store_sets.h"

/* Fills in the node's sets. `commits` are the baseline's, which is in `lane` and dispatches the node in `dispatch`. */
void ordering_infer(struct store_sets *sets, struct node *node, const struct timeline *commits, int lane,
                    int64_t dispatch);
/* The load has overtaken its writer. False if both were in sets already. */
bool ordering_learn(struct store_sets *sets, const struct node *node);

/* The store that the operation numbered `own` must follow, or 0. */
static inline int64_t ordering_predict(struct store_sets *sets, const struct node *node, int64_t own)
{
    uint32_t learnt = store_sets_find(sets, (uint64_t)node->pc), set = learnt ? learnt : node->set;
    if (!set)
        return 0;
    int64_t store = (int64_t)store_sets_follow(sets, set, node->unit == UNIT_STORE ? (uint64_t)own : 0);
    return learnt || node->follows_set ? store : 0;
}

#endif
