/* When a prediction leans on something that replay keeps as it was recorded, and should be confirmed by simulation. */
#ifndef REDUCE_WHATIF_CAUTION_H
#define REDUCE_WHATIF_CAUTION_H

#include "reduce/whatif/graph.h"
#include "sim/machine/machine.h"

struct caution {
    const char *name; /* for tables; no two are the same */
    const char *text;
};

/* What the cautions ask about a run. A load is the number of its kind that are outstanding, on average. */
struct run_traits {
    const struct machine *machine;
    int64_t cycles, instructions, memory_order_squashes;
    struct graph_totals totals;
    double instruction_miss_load, instruction_dram_load, data_dram_load;
    double row_hit_share;
};

/* Once the graph has ended. */
struct run_traits caution_survey(struct mfir *mfir, const struct graph *graph, const struct machine *recorded);
/* The first that applies, or null. DRAM would be busy for `dram_cycles` of the predicted ones. */
const struct caution *caution_find(const struct run_traits *run, const struct machine *changed,
                                   int64_t predicted_cycles, double dram_cycles);
/* Null for a name that no caution has. */
const char *caution_text(const char *name);

#endif
