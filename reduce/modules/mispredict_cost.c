/* The cost of misprediction by three measures, side by side. */
#include "reduce/analysis/critical_path.h"
#include "reduce/analysis/epochs.h"
#include "reduce/analysis/figures.h"
#include "reduce/analysis/instruction_classes.h"
#include "reduce/modules/registry.h"

struct sums {
    struct class_counts counts;
    int64_t path_cycles; /* of the critical path, that are redirect and refill */
    bool lacking, wrong_path;
};

static void add_instruction_figures(const struct sums *sums, int64_t cycles, struct table *table)
{
    const struct class_counts *counts = &sums->counts;
    int64_t retired = 0, core = 0, squashed = 0, wrong = 0;
    for (int kind = 0; kind < CLASS_COUNT; kind++) {
        retired += counts->retired[kind];
        core += class_traits[kind].backend_core ? counts->retired[kind] : 0;
    }
    for (int cause = 0; cause < SQUASH_COUNT; cause++) {
        squashed += counts->squashed[cause];
        wrong += squash_is_wrong_path(cause) ? counts->squashed[cause] : 0;
    }
    int64_t all = retired + squashed;
    int64_t near = counts->core_near_squash;
    bool known = sums->wrong_path;
    figure_add(table, "wrong_path_instructions", cell_if(known, cell_share(wrong, all)), BASIS_MEASURED,
               "dispatched instructions that were on the wrong path");
    figure_add(table, "productive_fraction", cell_if(known, cell_share(retired, all)), BASIS_MEASURED,
               "dispatched instructions that retired");
    figure_add(table, "zero_commit_cycles", cell_share(cycles - counts->commit_cycles, cycles), BASIS_MEASURED,
               "cycles in which nothing retired");
    figure_add(table, "backend_amplification", cell_ratio(counts->core_drain_cycles, counts->core_execute_cycles),
               BASIS_MEASURED, "backend-core instructions: cycles waiting to retire over cycles executing");
    figure_add(table, "core_near_squash", cell_share(near, core), BASIS_CORRELATION,
               "backend-core instructions dispatched within 50 cycles after a squash");
    figure_add(table, "core_near_squash_by_chance", cell_share(counts->cycles_near_squash, cycles), BASIS_CORRELATION,
               "cycles that lie that near: what independence would give");
    figure_add(table, "reattributed_cost", cell_if(known, cell_share(wrong + near, all)), BASIS_CORRELATION,
               "instructions on the wrong path, or backend-core and near a squash");
    figure_add(table, "tma_underestimate", cell_if(known, cell_ratio(near, wrong)), BASIS_CORRELATION,
               "what that adds, as a multiple of the wrong path");
}

static bool add_region(void *context, struct analysis *analysis, const struct run_region *region, struct table *table,
                       struct error *err)
{
    (void)err;
    struct sums *sums = context;
    struct class_counts counts;
    if (!instruction_classes_count(analysis, table, &counts) || epochs_lacking(analysis, table)) {
        sums->lacking = true;
        return true;
    }
    int64_t by_cause[CAUSE_COUNT];
    critical_path_by_cause(analysis, by_cause);
    class_counts_add(&sums->counts, &counts, region->weight);
    sums->path_cycles += region->weight * by_cause[CAUSE_MISPREDICT];
    sums->wrong_path = analysis->info->wrong_path;
    path_note_inference(analysis, table);
    return true;
}

static bool derive(struct run_view *view, struct table *table, struct error *err)
{
    struct sums sums = {.lacking = false};
    if (!run_view_visit(view, add_region, &sums, table, err))
        return false;
    if (sums.lacking)
        return true;
    const struct table *tma = run_view_table(view, &tma_module, err);
    if (!tma)
        return false;
    figure_add(table, "bad_speculation_slots", table_lookup(tma, "node", "bad-speculation", "share"), BASIS_MEASURED,
               "dispatch slots, as tma has them");
    add_instruction_figures(&sums, view->scale.from, table);
    figure_add(table, "critical_path_cost", cell_share(sums.path_cycles, view->scale.from), BASIS_CAUSAL,
               "cycles of the critical path that are redirect and refill");
    return true;
}

static const struct table_column columns[] = FIGURE_COLUMNS;

DERIVED_MODULE(mispredict_cost, columns, 0, derive,
               "the cost of misprediction by slots, by closeness to a squash and by the critical path");
