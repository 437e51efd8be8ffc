/* Counterfactual replay: the cycles that a run's window would take on a changed machine, from its MFIR alone. */
#ifndef REDUCE_WHATIF_WHATIF_H
#define REDUCE_WHATIF_WHATIF_H

#include "common/capabilities.h"
#include "reduce/analysis/run_view.h"
#include "reduce/whatif/caution.h"
#include "reduce/whatif/scenario.h"

enum { WHATIF_MAX_SCENARIOS = 256 };

/* The machine of a run that can be replayed; the error says why another cannot. */
bool whatif_recorded_machine(struct mfir *mfir, struct machine *machine, struct error *err);

/* What the run's source could tell its core. A trace that does not say what its source lacks is taken to lack nothing.
 */
struct source_capabilities whatif_recorded_source(const struct mfir_info *info);

struct prediction {
    int64_t cycles;
    const struct caution *caution; /* why it is less sure than usual, or null */
};

/* One pass over each of the view's regions for all scenarios, which change the machine that it recorded. The cycles
 * are on the view's scale, and `unchanged_cycles` is the replay of the recorded machine. */
bool whatif_predict(struct run_view *view, const struct scenario *scenarios, size_t count,
                    struct prediction *predictions, int64_t *unchanged_cycles, struct error *err);

#endif
