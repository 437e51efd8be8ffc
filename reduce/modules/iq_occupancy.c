/* The issue queue's occupancy by path, as figures for the whole window. */
#include "reduce/analysis/figures.h"
#include "reduce/analysis/issue_queue.h"

static void add_figures(const struct issue_queue_totals *totals, int64_t cycles, struct table *table)
{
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
    figure_add(table, "dispatches_behind_wrong_path", cell_integer(totals->displaced), BASIS_CAUSAL,
               "right-path dispatches that found a wrong-path entry in the queue");
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct issue_queue_totals totals;
    if (issue_queue_measure(analysis, table, &totals, NULL, NULL))
        add_figures(&totals, interval_length(analysis->window), table);
    return true;
}

static const struct table_column columns[] = FIGURE_COLUMNS;

MODULE(iq_occupancy, columns, 0, run, "issue-queue entries by path, and their correlation with right-path delay");
