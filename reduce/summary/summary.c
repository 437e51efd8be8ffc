#include "reduce/summary/summary.h"
#include "common/alloc.h"
#include "reduce/modules/registry.h"
#include "reduce/summary/runs_table.h"
#include "reduce/summary/speedup.h"
#include "reduce/summary/stored.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SYMPTOM_ROWS = 10, CAUSE_ROWS = 20 };

const struct summary_kind summary_kinds[SUMMARY_TABLES] = {
    [SUMMARY_RUNS] = {"runs"},
    [SUMMARY_TMA] = {"tma", .stored = true},
    [SUMMARY_SYMPTOMS] = {"symptoms", .stored = true},
    [SUMMARY_CAUSES] = {"causes", .stored = true},
    [SUMMARY_DIAGNOSIS] = {"diagnosis", .stored = true},
    [SUMMARY_SPEEDUP] = {"speedup"},
    [SUMMARY_WHATIF] = {"whatif"},
    [SUMMARY_HOST] = {"host", .depends_on_host = true},
};

static const struct table_column host_columns[] = {
    {"repetition", CELL_INTEGER, "0 for the run itself"},
    {"setup_seconds", CELL_REAL, "before the first cycle"},
    {"execution_seconds", CELL_REAL, "simulating"},
    {"verification_seconds", CELL_REAL, "after the last cycle"},
    {"peak_rss_kib", CELL_INTEGER, "the most resident memory"},
};

static const struct table_column whatif_columns[] = {
    {"rank", CELL_INTEGER, "among the run's suggestions"},
    {"change", CELL_TEXT, "the settings"},
    {"status", CELL_TEXT, "of the simulation with the change"},
    {"baseline_cycles", CELL_INTEGER, "without the change"},
    {"predicted_cycles", CELL_INTEGER, "by replay"},
    {"simulated_cycles", CELL_INTEGER, "by simulation"},
    {"predicted_speedup", CELL_REAL, "baseline over predicted cycles"},
    {"simulated_speedup", CELL_REAL, "baseline over simulated cycles"},
    {"error", CELL_REAL, "predicted less simulated cycles, over simulated"},
};

/* Every summary table starts with these two. */
enum { KEY_COLUMNS = 2 };

static struct table *create_keyed(const struct table_column *columns, size_t count)
{
    struct table_column *all = xcalloc(KEY_COLUMNS + count, sizeof *all);
    all[0] = (struct table_column){"benchmark", CELL_TEXT, "the benchmark"};
    all[1] = (struct table_column){"machine", CELL_TEXT, "the machine"};
    memcpy(all + KEY_COLUMNS, columns, count * sizeof *all);
    struct table *table = table_create(all, KEY_COLUMNS + count);
    free(all);
    return table;
}

static void add_keyed(struct table *table, const struct results_run *run, const struct cell *cells)
{
    struct cell *all = xcalloc(table->column_count, sizeof *all);
    all[0] = cell_text(run->benchmark);
    all[1] = cell_text(run->machine);
    memcpy(all + KEY_COLUMNS, cells, (table->column_count - KEY_COLUMNS) * sizeof *all);
    table_add_row(table, all, table->column_count);
    free(all);
}

static void add_costs(struct table *table, const struct results_run *run)
{
    for (size_t i = 0; i < run->cost_count; i++) {
        const struct host_cost *cost = &run->costs[i];
        add_keyed(table, run,
                  (struct cell[]){cell_integer((int64_t)i), cell_real(cost->setup_seconds),
                                  cell_real(cost->execution_seconds), cell_real(cost->verification_seconds),
                                  cell_count(cost->peak_rss_kib)});
    }
}

/* An untraced run still has level 1, from the core's own counters. */
static void add_counted_tma(struct table *table, const struct results_run *run)
{
    const int64_t *slots = run->result.slots;
    int64_t total = 0;
    for (size_t node = 0; node < TOPDOWN_COUNT; node++)
        total += slots[node];
    for (size_t node = 0; node < TOPDOWN_COUNT && slots[node] != FIELD_ABSENT; node++)
        TABLE_ROW(table, cell_text(run->benchmark), cell_text(run->machine), cell_integer(1),
                  cell_text(topdown_words.names[node]), cell_integer(slots[node]), cell_share(slots[node], total));
}

static bool add_stored(struct summary *summary, enum summary_table which, const struct results_run *run,
                       struct error *err)
{
    struct table *stored = stored_read(run->directory, summary_kinds[which].name, err);
    if (!stored)
        return false;
    struct table *kept = which == SUMMARY_CAUSES
                             ? stored_fold_causes(stored, CAUSE_ROWS)
                             : table_top(stored, which == SUMMARY_SYMPTOMS ? SYMPTOM_ROWS : SIZE_MAX);
    for (size_t i = 0; i < kept->row_count; i++)
        add_keyed(summary->tables[which], run, table_row(kept, i));
    /* What holds for the whole trace, such as dropped events, is noted on every table; once is enough. */
    for (size_t i = 0; which == SUMMARY_TMA && i < kept->note_count; i++)
        table_note(summary->tables[which], "%s on %s: %s", run->benchmark, run->machine, kept->notes[i]);
    table_destroy(kept);
    table_destroy(stored);
    return true;
}

static void add_confirmation(struct table *table, const struct results_run *run, const struct table *suggestions,
                             size_t row)
{
    char *directory = record_confirm_directory(run->directory, row);
    struct record record = record_read(directory, NULL, false);
    struct cell change = table_get(suggestions, row, "change");
    bool same = !cell_compare(change, cell_text(record.request.change));
    int64_t baseline = table_get(suggestions, row, "baseline_cycles").integer;
    int64_t predicted = table_get(suggestions, row, "predicted_cycles").integer;
    int64_t simulated = same && record.simulated ? record.result.cycles : 0;
    add_keyed(table, run,
              (struct cell[]){cell_integer((int64_t)row + 1), change,
                              cell_text(vocabulary_name(&status_words, same ? record.status : STATUS_PENDING)),
                              cell_integer(baseline), cell_integer(predicted),
                              simulated ? cell_integer(simulated) : cell_null(), cell_ratio(baseline, predicted),
                              cell_ratio(baseline, simulated), cell_ratio(predicted - simulated, simulated)});
    record_free(&record);
    free(directory);
}

static bool add_confirmations(struct table *table, const struct results_run *run, struct error *err)
{
    size_t wanted = run->entry.confirm > 0 ? (size_t)run->entry.confirm : 0;
    struct table *suggestions = wanted ? stored_read(run->directory, "suggestions", err) : NULL;
    if (!suggestions)
        return !wanted;
    for (size_t row = 0; row < wanted && row < suggestions->row_count; row++)
        add_confirmation(table, run, suggestions, row);
    table_destroy(suggestions);
    return true;
}

static bool add_analysis(struct summary *summary, const struct results_run *run, struct error *err)
{
    bool ok = add_confirmations(summary->tables[SUMMARY_WHATIF], run, err);
    for (enum summary_table which = 0; ok && which < SUMMARY_TABLES; which++)
        ok = !summary_kinds[which].stored || add_stored(summary, which, run, err);
    return ok || error_wrap(err, "%s on %s (remove its " DIAGNOSIS_FILE " and run the campaign to analyse it again)",
                            run->benchmark, run->machine);
}

static bool fill(struct summary *summary, struct error *err)
{
    for (enum summary_table which = 0; which < SUMMARY_TABLES; which++) {
        if (!summary_kinds[which].stored)
            continue;
        const struct module *module = module_find(summary_kinds[which].name, err);
        if (!module)
            return false;
        summary->tables[which] = create_keyed(module->columns, module->column_count);
    }
    for (size_t i = 0; i < summary->results->run_count; i++) {
        const struct results_run *run = &summary->results->runs[i];
        add_costs(summary->tables[SUMMARY_HOST], run);
        if (!run->analysed)
            add_counted_tma(summary->tables[SUMMARY_TMA], run);
        else if (!add_analysis(summary, run, err))
            return false;
    }
    return true;
}

struct summary *summary_create(const struct results *results, struct error *err)
{
    struct summary *summary = xcalloc(1, sizeof *summary);
    summary->results = results;
    summary->tables[SUMMARY_RUNS] = runs_table(results);
    summary->tables[SUMMARY_HOST] = create_keyed(host_columns, COUNT_OF(host_columns));
    summary->tables[SUMMARY_WHATIF] = create_keyed(whatif_columns, COUNT_OF(whatif_columns));
    summary->tables[SUMMARY_SPEEDUP] = speedup_table(results);
    if (fill(summary, err))
        return summary;
    summary_destroy(summary);
    return NULL;
}

void summary_destroy(struct summary *summary)
{
    for (size_t i = 0; summary && i < SUMMARY_TABLES; i++)
        table_destroy(summary->tables[i]);
    free(summary);
}
