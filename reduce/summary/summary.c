#include "reduce/summary/summary.h"
#include "common/alloc.h"
#include "reduce/analysis/module.h"
#include "reduce/summary/speedup.h"
#include "reduce/summary/stored.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SYMPTOM_ROWS = 10, CAUSE_ROWS = 20 };

const char *const summary_names[] = {"runs", "tma", "symptoms", "causes", "diagnosis", "speedup", "whatif", "host"};

static const struct table_column run_columns[] = {
    {"status", CELL_TEXT, "what became of the run"},
    {"cycles", CELL_INTEGER, "in the window"},
    {"retired_instructions", CELL_INTEGER, "in the window"},
    {"ipc", CELL_REAL, "instructions a cycle"},
    {"cpi", CELL_REAL, "cycles an instruction"},
    {"clock_basis", CELL_TEXT, "certified, explicit or declared"},
    {"period_ticks", CELL_INTEGER, "an in-order core's clock period"},
    {"modeled_time_ticks", CELL_INTEGER, "cycles times the period, in the unit of its clock basis"},
    {"regions", CELL_INTEGER, "the weighted regions from which the figures are estimated"},
    {"run_id", CELL_TEXT, "the hash of the inputs"},
    {"reason", CELL_TEXT, "why the run did not pass"},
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

/* Takes each cell from the member of `object` that its column names. */
static void add_object(struct table *table, const struct results_run *run, const json_t *object)
{
    struct cell *cells = xcalloc(table->column_count, sizeof *cells);
    for (size_t i = KEY_COLUMNS; i < table->column_count; i++) {
        const json_t *value = json_object_get(object, table->columns[i].name);
        if (table->columns[i].type == CELL_TEXT)
            cells[i] = cell_text(json_string_value(value));
        else if (table->columns[i].type == CELL_INTEGER && json_is_integer(value))
            cells[i] = cell_integer(json_integer_value(value));
        else if (table->columns[i].type != CELL_INTEGER && json_is_number(value))
            cells[i] = (struct cell){.type = table->columns[i].type, .real = json_number_value(value)};
    }
    add_keyed(table, run, cells + KEY_COLUMNS);
    free(cells);
}

static void add_run(struct summary *summary, const struct results_run *run)
{
    json_t *row = run->figures ? json_copy(run->figures) : json_pack("{ss}", "reason", run->reason);
    json_object_set_new(row, "status", json_string(vocabulary_name(&status_words, run->status)));
    json_object_set(row, "run_id", json_object_get(run->planned, "run_id"));
    add_object(summary->tables[SUMMARY_RUNS], run, row);
    json_decref(row);
    for (size_t i = 0; i < json_array_size(run->timings); i++) {
        row = json_copy(json_array_get(run->timings, i));
        json_object_set_new(row, "repetition", json_integer((json_int_t)i));
        add_object(summary->tables[SUMMARY_HOST], run, row);
        json_decref(row);
    }
}

/* An untraced run still has level 1, from the core's own counters. */
static void add_counted_tma(struct table *table, const struct results_run *run)
{
    json_t *tma = json_object_get(run->figures, "tma"), *slots;
    const char *node;
    double total = 0;
    json_object_foreach(tma, node, slots)
        total += json_number_value(slots);
    json_object_foreach(tma, node, slots) {
        json_t *row = json_pack("{si ss sO so*}", "level", 1, "node", node, "slots", slots, "share",
                                json_real(json_number_value(slots) / total));
        add_object(table, run, row);
        json_decref(row);
    }
}

static bool add_stored(struct summary *summary, enum summary_table which, const struct results_run *run,
                       struct error *err)
{
    struct table *stored = stored_read(run->directory, summary_names[which], err);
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
    if (cell_compare(change, cell_text(json_get_text(record.run, "change", NULL))))
        record_free(&record);
    int64_t baseline = table_get(suggestions, row, "baseline_cycles").integer;
    int64_t predicted = table_get(suggestions, row, "predicted_cycles").integer;
    int64_t simulated = record.simulated ? json_get_integer(record.result, "cycles", 0) : 0;
    add_keyed(table, run,
              (struct cell[]){cell_integer((int64_t)row + 1), change,
                              cell_text(vocabulary_name(&status_words, record.status)), cell_integer(baseline),
                              cell_integer(predicted), simulated ? cell_integer(simulated) : cell_null(),
                              cell_ratio(baseline, predicted), cell_ratio(baseline, simulated),
                              cell_ratio(predicted - simulated, simulated)});
    record_free(&record);
    free(directory);
}

static bool add_confirmations(struct table *table, const struct results_run *run, struct error *err)
{
    size_t wanted = (size_t)json_get_integer(run->planned, "confirm", 0);
    struct table *suggestions = wanted ? stored_read(run->directory, "suggestions", err) : NULL;
    if (!suggestions)
        return !wanted;
    for (size_t row = 0; row < wanted && row < suggestions->row_count; row++)
        add_confirmation(table, run, suggestions, row);
    table_destroy(suggestions);
    return true;
}

static bool fill(struct summary *summary, struct error *err)
{
    for (enum summary_table which = SUMMARY_TMA; which <= SUMMARY_DIAGNOSIS; which++) {
        const struct module *module = module_find(summary_names[which], err);
        if (!module)
            return false;
        summary->tables[which] = create_keyed(module->columns, module->column_count);
    }
    for (size_t i = 0; i < summary->results->run_count; i++) {
        const struct results_run *run = &summary->results->runs[i];
        add_run(summary, run);
        if (!run->analysed) {
            add_counted_tma(summary->tables[SUMMARY_TMA], run);
            continue;
        }
        bool ok = add_confirmations(summary->tables[SUMMARY_WHATIF], run, err);
        for (enum summary_table which = SUMMARY_TMA; ok && which <= SUMMARY_DIAGNOSIS; which++)
            ok = add_stored(summary, which, run, err);
        if (!ok)
            return error_wrap(err, "%s on %s (remove its " DIAGNOSIS_FILE " and run the campaign to analyse it again)",
                              run->benchmark, run->machine);
    }
    return true;
}

struct summary *summary_create(const struct results *results, struct error *err)
{
    struct summary *summary = xcalloc(1, sizeof *summary);
    summary->results = results;
    summary->tables[SUMMARY_RUNS] = create_keyed(run_columns, COUNT_OF(run_columns));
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
