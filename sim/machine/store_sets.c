#include "sim/machine/store_sets.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>
#include <string.h>

void store_sets_init(struct store_sets *sets, uint32_t entries)
{
    *sets = (struct store_sets){.set_of = xcalloc(entries + 1, sizeof *sets->set_of),
                                .last_store = xcalloc(entries + 1, sizeof *sets->last_store),
                                .entries = entries};
}

void store_sets_free(struct store_sets *sets)
{
    free(sets->set_of);
    free(sets->last_store);
}

void store_sets_clear(struct store_sets *sets)
{
    memset(sets->set_of, 0, sets->entries * sizeof *sets->set_of);
    sets->uses = 0;
    sets->trained = false;
}

void store_sets_train(struct store_sets *sets, uint64_t load_pc, uint64_t store_pc)
{
    if (!sets->entries)
        return;
    uint32_t own = store_sets_entry(sets, load_pc);
    uint32_t *load = &sets->set_of[own], *store = &sets->set_of[store_sets_entry(sets, store_pc)];
    uint32_t set = *load && *store ? (uint32_t)min_u64(*load, *store) : *load | *store;
    *load = *store = set ? set : own + 1;
    sets->trained = true;
}
