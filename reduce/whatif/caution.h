/* When a prediction leans on something that replay keeps as it was recorded, and should be confirmed by simulation. */
#ifndef REDUCE_WHATIF_CAUTION_H
#define REDUCE_WHATIF_CAUTION_H

#include "reduce/whatif/replay.h"
#include "sim/machine/machine.h"

struct caution {
    const char *name; /* for tables; no two are the same */
    const char *text;
};

/* What the cautions ask about a run. A load is the number of its kind that are outstanding, on average. */
struct run_traits {
    const struct machine *machine;
    int64_t cycles, memory_order_squashes;
    struct graph_totals totals;
    double instruction_miss_load, instruction_dram_load;
    double least_dram_cycles;
};

/* Once the graph has ended. */
struct run_traits caution_survey(struct mfir *mfir, struct graph *graph, const struct machine *recorded,
                                 double least_dram_cycles);
/* The first that applies, or null. `before` is the recorded machine's outcome under the same model as `after`, which
 * holds the predicted cycles. DRAM would be busy for `dram_cycles` of them. */
const struct caution *caution_find(const struct run_traits *run, const struct machine *changed,
                                   const struct replay_outcome *before, const struct replay_outcome *after,
                                   double dram_cycles);
/* Null for a name that no caution has. */
const char *caution_text(const char *name);

#endif
