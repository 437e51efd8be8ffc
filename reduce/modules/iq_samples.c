/* Some of the points behind iq_occupancy's correlations, for a scatter plot. */
#include "reduce/analysis/issue_queue.h"
#include "reduce/analysis/weighting.h"
#include "reduce/modules/registry.h"

enum { SAMPLES = 200 };

struct sampler {
    struct table *table;
    int64_t spacing_cycles, next_cycle;
};

static void sample_bin(void *context, const struct issue_queue_bin *bin)
{
    struct sampler *sampler = context;
    if (bin->from_cycle < sampler->next_cycle)
        return;
    sampler->next_cycle = bin->from_cycle + sampler->spacing_cycles;
    TABLE_ROW(sampler->table, cell_integer(bin->from_cycle), cell_real(bin->wrong_path_entries),
              cell_real(bin->dispatch_delay), cell_real(bin->iq_wait));
}

static void note_coefficient(struct table *table, const char *what, const struct correlation *correlation)
{
    struct cell r = correlation_coefficient(correlation);
    if (r.type != CELL_NULL)
        table_note(table, "against %s, r = %.3f over all %.0f bins", what, r.real, correlation->count);
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct sampler sampler = {table, .spacing_cycles = interval_length(analysis->window) / SAMPLES + 1};
    struct issue_queue_totals totals;
    if (!issue_queue_measure(analysis, table, &totals, sample_bin, &sampler))
        return true;
    note_coefficient(table, "dispatch delay", &totals.dispatch_delay);
    note_coefficient(table, "IQ wait", &totals.iq_wait);
    return true;
}

static bool choose_region(struct run_view *view, struct region_choice *choice, struct error *err)
{
    *choice = (struct region_choice){.why = "the wrong path fetches most"};
    return run_view_find_largest(view, &wrong_path_module, "fetched", &choice->number, err);
}

static const struct table_column columns[] = {
    {"from_cycle", CELL_INTEGER, "first cycle of the bin"},
    {"wrong_path_entries", CELL_REAL, "mean entries that the wrong path holds"},
    {"dispatch_delay", CELL_REAL, "the right path's mean cycles from fetch to dispatch, beyond the least"},
    {"iq_wait", CELL_REAL, "the same from dispatch to issue"},
};

WINDOW_MODULE(iq_samples, columns, 0, run, choose_region, "up to 200 of iq_occupancy's 256-cycle bins, evenly spaced");
