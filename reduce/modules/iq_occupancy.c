/* Issue-queue occupancy by path, and how it moves with the right path's delays. */
#include "reduce/modules/analysis.h"
#include "reduce/modules/figures.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Occupancy is built for one span at a time, which bounds memory whatever the order of the rows. */
enum { BIN_CYCLES = 256, SPAN_BINS = 2048, SPAN_CYCLES = BIN_CYCLES * SPAN_BINS };
enum { RIGHT, WRONG, PATHS };
enum { SAMPLES = 200 };

struct span {
    struct interval cycles;
    struct {
        int32_t change[PATHS], inserts[PATHS];
    } at[SPAN_CYCLES + 1];
    struct {
        int64_t instructions, dispatch_delay, iq_wait; /* of the right path */
    } bins[SPAN_BINS];
};

/* Pearson's coefficient, by Welford's updates. */
struct correlation {
    double count, mean_x, mean_y, xx, yy, xy;
};

struct totals {
    int64_t inserts[PATHS], seen[PATHS], entry_cycles[PATHS], displaced;
    struct correlation dispatch_delay, iq_wait;
    struct table *samples; /* or null */
    int64_t sample_cycles, next_sample_cycle;
};

static void correlate(struct correlation *c, double x, double y)
{
    double dx = x - c->mean_x, dy = y - c->mean_y;
    c->count++;
    c->mean_x += dx / c->count;
    c->mean_y += dy / c->count;
    c->xx += dx * (x - c->mean_x);
    c->yy += dy * (y - c->mean_y);
    c->xy += dx * (y - c->mean_y);
}

static struct cell coefficient(const struct correlation *c)
{
    return c->count > 2 && c->xx > 0 && c->yy > 0 ? cell_real(c->xy / sqrt(c->xx * c->yy)) : cell_null();
}

static void mark_chunk(struct analysis *analysis, struct span *span, const struct mfir_scan *scan)
{
    const int64_t *const *column = scan->column, first = span->cycles.from, front = analysis_front_cycles(analysis);
    for (size_t i = 0; i < scan->rows; i++) {
        int64_t dispatch = column[INSN_DISPATCH][i], issue = column[INSN_ISSUE][i];
        int path = squash_is_wrong_path(column[INSN_SQUASH_CAUSE][i]) ? WRONG : RIGHT;
        struct interval held = {dispatch, max_i64(cycle_of_leaving(issue, column[INSN_SQUASH][i]), dispatch + 1)};
        held = interval_clip(held, span->cycles);
        if (dispatch == MFIR_NULL || !interval_length(held))
            continue;
        span->at[held.from - first].change[path]++;
        span->at[held.to - first].change[path]--;
        if (dispatch < first)
            continue;
        span->at[dispatch - first].inserts[path]++;
        if (path == RIGHT) {
            int64_t bin = (dispatch - first) / BIN_CYCLES;
            span->bins[bin].instructions++;
            span->bins[bin].dispatch_delay += cycles_between(column[INSN_FETCH][i], dispatch, front);
            span->bins[bin].iq_wait += cycles_between(dispatch, issue, analysis->info->min_issue_cycles);
        }
    }
}

static void mark_relation(struct analysis *analysis, struct span *span, int relation)
{
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, relation,
                    MFIR_COLUMN(INSN_FETCH) | MFIR_COLUMN(INSN_DISPATCH) | MFIR_COLUMN(INSN_ISSUE) |
                        MFIR_COLUMN(INSN_SQUASH) | MFIR_COLUMN(INSN_SQUASH_CAUSE));
    mfir_scan_filter(&scan, (struct mfir_filter){INSN_DISPATCH, 0, span->cycles.to});
    mfir_scan_filter(&scan, (struct mfir_filter){relation == MFIR_RETIRED ? INSN_COMMIT : INSN_SQUASH,
                                                 span->cycles.from, INT64_MAX});
    while (mfir_scan_next(&scan))
        mark_chunk(analysis, span, &scan);
    mfir_scan_end(&scan);
}

static void add_bin(struct totals *totals, int64_t from, double wrong, double dispatch_delay, double iq_wait)
{
    correlate(&totals->dispatch_delay, wrong, dispatch_delay);
    correlate(&totals->iq_wait, wrong, iq_wait);
    if (!totals->samples || from < totals->next_sample_cycle)
        return;
    totals->next_sample_cycle = from + totals->sample_cycles;
    TABLE_ROW(totals->samples, cell_integer(from), cell_real(wrong), cell_real(dispatch_delay), cell_real(iq_wait));
}

static void sweep(const struct span *span, struct totals *totals)
{
    int64_t held[PATHS] = {0}, wrong_in_bin = 0, cycles = interval_length(span->cycles);
    for (int64_t cycle = 0; cycle < cycles; cycle++) {
        const int32_t *inserts = span->at[cycle].inserts;
        for (int path = 0; path < PATHS; path++) {
            held[path] += span->at[cycle].change[path];
            totals->entry_cycles[path] += held[path];
        }
        for (int path = 0; path < PATHS; path++) {
            totals->inserts[path] += inserts[path];
            totals->seen[path] += inserts[path] * (held[RIGHT] + held[WRONG] - inserts[RIGHT] - inserts[WRONG]);
        }
        totals->displaced += held[WRONG] > inserts[WRONG] ? inserts[RIGHT] : 0;
        wrong_in_bin += held[WRONG];
        if ((cycle + 1) % BIN_CYCLES)
            continue;
        int64_t bin = cycle / BIN_CYCLES;
        double count = (double)span->bins[bin].instructions, wrong = (double)wrong_in_bin / BIN_CYCLES;
        if (count > 0)
            add_bin(totals, span->cycles.from + bin * BIN_CYCLES, wrong, (double)span->bins[bin].dispatch_delay / count,
                    (double)span->bins[bin].iq_wait / count);
        wrong_in_bin = 0;
    }
}

static void add_figures(const struct totals *totals, int64_t cycles, struct table *table)
{
    struct cell right = cell_ratio(totals->seen[RIGHT], totals->inserts[RIGHT]);
    struct cell wrong = cell_ratio(totals->seen[WRONG], totals->inserts[WRONG]);
    figure_add(table, "right_path_entries", cell_ratio(totals->entry_cycles[RIGHT], cycles), BASIS_MEASURED,
               "mean entries that the right path holds");
    figure_add(table, "wrong_path_entries", cell_ratio(totals->entry_cycles[WRONG], cycles), BASIS_MEASURED,
               "mean entries that the wrong path holds");
    figure_add(table, "right_path_at_insert", right, BASIS_MEASURED, "mean occupancy that a right-path dispatch finds");
    figure_add(table, "wrong_path_at_insert", wrong, BASIS_MEASURED, "mean occupancy that a wrong-path dispatch finds");
    figure_add(
        table, "inflation",
        cell_if(wrong.type != CELL_NULL && cell_number(right) > 0, cell_real(cell_number(wrong) / cell_number(right))),
        BASIS_MEASURED, "the second of those over the first");
    figure_add(table, "dispatch_delay_r", coefficient(&totals->dispatch_delay), BASIS_CORRELATION,
               "wrong-path entries against right-path dispatch delay, in 256-cycle bins");
    figure_add(table, "iq_wait_r", coefficient(&totals->iq_wait), BASIS_CORRELATION,
               "the same against right-path IQ wait");
    figure_add(table, "dispatches_behind_wrong_path", cell_integer(totals->displaced), BASIS_CAUSAL,
               "right-path dispatches that found a wrong-path entry in the queue");
}

/* False, with a note, if the source lacks what it needs. */
static bool measure(struct analysis *analysis, struct table *table, struct totals *totals)
{
    if (analysis_lacks_wrong_path(analysis, table) ||
        analysis_lacks(analysis, table, MFIR_RETIRED,
                       MFIR_COLUMN(INSN_FETCH) | MFIR_COLUMN(INSN_DISPATCH) | MFIR_COLUMN(INSN_ISSUE)))
        return false;
    struct span *span = xmalloc(sizeof *span);
    for (int64_t from = analysis->window.from; from < analysis->window.to; from += SPAN_CYCLES) {
        span->cycles = interval_clip((struct interval){from, from + SPAN_CYCLES}, analysis->window);
        memset(span->at, 0, (size_t)(interval_length(span->cycles) + 1) * sizeof *span->at);
        memset(span->bins, 0, sizeof span->bins);
        mark_relation(analysis, span, MFIR_RETIRED);
        mark_relation(analysis, span, MFIR_SQUASHED);
        sweep(span, totals);
    }
    free(span);
    return true;
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct totals totals = {0};
    if (measure(analysis, table, &totals))
        add_figures(&totals, interval_length(analysis->window), table);
    return true;
}

static const struct table_column columns[] = FIGURE_COLUMNS;

MODULE(iq_occupancy, columns, 0, run, "issue-queue entries by path, and their correlation with right-path delay");

static void note_coefficient(struct table *table, const char *what, const struct correlation *correlation)
{
    struct cell r = coefficient(correlation);
    if (r.type != CELL_NULL)
        table_note(table, "against %s, r = %.3f over all %.0f bins", what, r.real, correlation->count);
}

static bool run_samples(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct totals totals = {.samples = table, .sample_cycles = interval_length(analysis->window) / SAMPLES + 1};
    measure(analysis, table, &totals);
    note_coefficient(table, "dispatch delay", &totals.dispatch_delay);
    note_coefficient(table, "IQ wait", &totals.iq_wait);
    return true;
}

static const struct table_column sample_columns[] = {
    {"from_cycle", CELL_INTEGER, "first cycle of the bin"},
    {"wrong_path_entries", CELL_REAL, "mean entries that the wrong path holds"},
    {"dispatch_delay", CELL_REAL, "the right path's mean cycles from fetch to dispatch, beyond the least"},
    {"iq_wait", CELL_REAL, "the same from dispatch to issue"},
};

MODULE(iq_samples, sample_columns, 0, run_samples, "up to 200 of iq_occupancy's 256-cycle bins, evenly spaced");
