/* The issue queue's occupancy by path, as figures for the whole window. */
#include "reduce/analysis/figures.h"
#include "reduce/analysis/issue_queue.h"
#include "reduce/analysis/weighting.h"

static void add_figures(const struct issue_queue_totals *totals, struct scale scale, struct table *table)
{
    int64_t cycles = scale.from;
    struct cell right = cell_ratio(totals->seen[PATH_RIGHT], totals->inserts[PATH_RIGHT]);
    struct cell wrong = cell_ratio(totals->seen[PATH_WRONG], totals->inserts[PATH_WRONG]);
    figure_add(table, "right_path_entries", cell_ratio(totals->entry_cycles[PATH_RIGHT], cycles), BASIS_MEASURED,
               "mean entries that the right path holds");
    figure_add(table, "wrong_path_entries", cell_ratio(totals->entry_cycles[PATH_WRONG], cycles), BASIS_MEASURED,
               "mean entries that the wrong path holds");
    figure_add(table, "right_path_at_insert", right, BASIS_MEASURED, "mean occupancy that a right-path dispatch finds");
    figure_add(table, "wrong_path_at_insert", wrong, BASIS_MEASURED, "mean occupancy that a wrong-path dispatch finds");
    figure_add(
        table, "inflation",
        cell_if(wrong.type != CELL_NULL && cell_number(right) > 0, cell_real(cell_number(wrong) / cell_number(right))),
        BASIS_MEASURED, "the second of those over the first");
    figure_add(table, "dispatch_delay_r", correlation_coefficient(&totals->dispatch_delay), BASIS_CORRELATION,
               "wrong-path entries against right-path dispatch delay, in 256-cycle bins");
    figure_add(table, "iq_wait_r", correlation_coefficient(&totals->iq_wait), BASIS_CORRELATION,
               "the same against right-path IQ wait");
    figure_add(table, "dispatches_behind_wrong_path", cell_integer(scale_count(scale, totals->displaced)), BASIS_CAUSAL,
               "right-path dispatches that found a wrong-path entry in the queue");
}

struct sums {
    struct issue_queue_totals totals;
    bool lacking;
};

static bool add_region(void *context, struct analysis *analysis, const struct run_region *region, struct table *table,
                       struct error *err)
{
    (void)err;
    struct sums *sums = context;
    struct issue_queue_totals own, *totals = &sums->totals;
    sums->lacking |= !issue_queue_measure(analysis, table, &own, NULL, NULL);
    for (int path = 0; path < PATH_COUNT; path++) {
        totals->inserts[path] += region->weight * own.inserts[path];
        totals->seen[path] += region->weight * own.seen[path];
        totals->entry_cycles[path] += region->weight * own.entry_cycles[path];
    }
    totals->displaced += region->weight * own.displaced;
    correlation_add(&totals->dispatch_delay, &own.dispatch_delay, region->weight);
    correlation_add(&totals->iq_wait, &own.iq_wait, region->weight);
    return true;
}

static bool derive(struct run_view *view, struct table *table, struct error *err)
{
    struct sums sums = {.lacking = false};
    if (!run_view_visit(view, add_region, &sums, table, err))
        return false;
    if (!sums.lacking)
        add_figures(&sums.totals, view->scale, table);
    return true;
}

static const struct table_column columns[] = FIGURE_COLUMNS;

DERIVED_MODULE(iq_occupancy, columns, 0, derive,
               "issue-queue entries by path, and their correlation with right-path delay");
