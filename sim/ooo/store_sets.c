/* Memory-dependence prediction by store sets (Chrysos and Emer): a load and a store that once conflicted share a set,
 * and each member follows the set's latest store. */
#include "sim/ooo/stages.h"
#include <string.h>

/* Sets only ever merge, so all are forgotten after this many memory operations. */
enum { CLEAR_PERIOD = 250000 };

static uint32_t entry_of(const struct store_sets *sets, uint64_t pc)
{
    return (uint32_t)(pc >> 1) % sets->entries;
}

uint64_t store_sets_dispatch(struct store_sets *sets, struct memory_op *op, bool is_store)
{
    if (!sets->entries)
        return 0;
    if (++sets->uses == CLEAR_PERIOD) {
        sets->uses = 0;
        memset(sets->set_of, 0, sets->entries * sizeof *sets->set_of);
    }
    op->store_set = sets->set_of[entry_of(sets, op->pc)];
    if (!op->store_set)
        return 0;
    uint64_t last = sets->last_store[op->store_set];
    if (is_store)
        sets->last_store[op->store_set] = op->position;
    return last;
}

void store_sets_undo(struct store_sets *sets, const struct memory_op *store)
{
    if (store->store_set)
        sets->last_store[store->store_set] = store->awaited_position;
}

void store_sets_train(struct store_sets *sets, uint64_t load_pc, uint64_t store_pc)
{
    if (!sets->entries)
        return;
    uint32_t *load = &sets->set_of[entry_of(sets, load_pc)], *store = &sets->set_of[entry_of(sets, store_pc)];
    uint32_t set = *load && *store ? (uint32_t)min_u64(*load, *store) : *load | *store;
    *load = *store = set ? set : entry_of(sets, load_pc) + 1;
}
