#include "reduce/whatif/ordering.h"

static uint32_t *set_of(const struct store_sets *sets, int64_t pc)
{
    return &sets->set_of[store_sets_entry(sets, (uint64_t)pc)];
}

void ordering_infer(struct store_sets *sets, struct node *node, const struct timeline *commits, int lane,
                    int64_t dispatch)
{
    if (node->awaited)
        store_sets_train(sets, (uint64_t)node->pc, (uint64_t)node->awaited_pc);
    if (node->writer && node->fetch_bound == BOUND_MEMORY_ORDER)
        store_sets_train(sets, (uint64_t)node->pc, (uint64_t)node->writer_pc);
    if (!sets->trained)
        return;
    node->writer_set = node->writer ? *set_of(sets, node->writer_pc) : 0;
    if (!(node->set = *set_of(sets, node->pc)))
        return;
    int64_t own = commits->count + 1,
            store = (int64_t)store_sets_follow(sets, node->set, node->unit == UNIT_STORE ? (uint64_t)own : 0);
    node->follows_set = !node->awaited;
    if (store && !node->awaited && timeline_older(commits, own - store)->at[lane] > dispatch) {
        /* It did not follow a store that was in flight, so the predictor had been cleared. */
        store_sets_clear(sets);
        node->follows_set = false;
    }
}

bool ordering_learn(struct store_sets *sets, const struct node *node)
{
    if (!sets->entries)
        return false;
    uint32_t *load = set_of(sets, node->pc), *store = set_of(sets, node->writer_pc);
    *load = *load ? *load : node->set;
    *store = *store ? *store : node->writer_set;
    bool is_news = !*load || !*store;
    store_sets_train(sets, (uint64_t)node->pc, (uint64_t)node->writer_pc);
    return is_news;
}
