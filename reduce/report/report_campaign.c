#include "common/alloc.h"
#include "common/file.h"
#include "common/run_files.h"
#include "reduce/report/data.h"
#include "reduce/report/encode.h"
#include "reduce/report/entry.h"
#include "reduce/report/page.h"
#include "reduce/report/report.h"
#include "reduce/summary/sweeps.h"
#include <stdlib.h>

/* Each machine's own settings, as written and as resolved: the page finds the sweeps in them. */
static json_t *describe_machines(const struct results *results)
{
    json_t *machines = json_array();
    for (size_t i = 0; i < results->machine_count; i++) {
        json_t *set = json_array();
        for (size_t k = 0; k < results->machines[i].setting_count; k++) {
            const struct results_setting *setting = &results->machines[i].settings[k];
            json_array_append_new(set, json_pack("{ss ss? so}", "key", setting->key, "text", setting->text, "value",
                                                 cell_to_json(setting->value)));
        }
        json_array_append_new(machines,
                              json_pack("{so so}", "name", json_text(results_at(results, 0, i)->machine), "set", set));
    }
    return machines;
}

/* The swept settings are columns of `runs` alone: in the long tables they would only take room. */
static void add_tables(struct report_data *data, const struct summary *summary)
{
    for (size_t which = 0; which < SUMMARY_TABLES; which++) {
        if (summary_kinds[which].depends_on_host) /* so that the page is the same on every host */
            continue;
        struct table *joined = which == SUMMARY_RUNS ? sweeps_join(summary->tables[which], summary->results) : NULL;
        const struct table *table = joined ? joined : summary->tables[which];
        json_object_set_new(data->tables, summary_kinds[which].name,
                            which == SUMMARY_FIXES ? data_encode_fixes(table, SIZE_MAX)
                                                   : encode_table(table, SIZE_MAX));
        json_object_set_new(data->meanings, summary_kinds[which].name,
                            encode_meanings(table->columns, table->column_count));
        table_destroy(joined);
    }
}

/* The baseline's runs come first, in case there is no room for all. */
static size_t run_in_turn(const struct results *results, size_t turn)
{
    size_t machine = (results->baseline + turn / results->benchmark_count) % results->machine_count;
    return (size_t)(results_at(results, turn % results->benchmark_count, machine) - results->runs);
}

/* False if some detail did not fit. */
static bool add_runs(struct report_data *data, const struct results *results)
{
    struct entry *entries = xcalloc(results->run_count, sizeof *entries);
    for (size_t i = 0; i < results->run_count; i++) {
        const struct results_run *run = &results->runs[i];
        bool good = status_is_good(run->status);
        json_t *json = json_pack("{sb so*}", "good", good, "replay", good ? NULL : json_text(run->replay));
        json_array_append_new(data->runs, json);
        entries[i] = entry_open(json, run->directory, &run->result, run->analysed);
    }
    struct page_budget budget = page_budget_of(data->root);
    for (size_t turn = 0; turn < results->run_count; turn++)
        entry_add_detail(&entries[run_in_turn(results, turn)], &budget);
    for (size_t turn = 0; turn < results->run_count; turn++)
        entry_add_other_regions(&entries[run_in_turn(results, turn)], &budget);
    json_object_set_new(data->root, "details_left_out", json_integer((json_int_t)budget.runs_left_out));
    json_object_set_new(data->root, "regions_left_out", json_integer((json_int_t)budget.regions_left_out));
    for (size_t i = 0; i < results->run_count; i++)
        entry_close(&entries[i]);
    free(entries);
    return !budget.runs_left_out && !budget.regions_left_out;
}

bool report_campaign(const struct summary *summary, const char *path, struct error *err)
{
    const struct results *results = summary->results;
    struct report_data data = data_create(results->name);
    json_object_set_new(data.root, "machines", describe_machines(results));
    json_object_set_new(data.root, "baseline", json_text(results_at(results, 0, results->baseline)->machine));
    add_tables(&data, summary);
    if (!add_runs(&data, results)) { /* Packed tables make room, but then no view opens until they are unpacked. */
        json_array_clear(data.runs);
        json_object_set_new(data.root, "tables", encode_packed_precisely(data.tables));
        add_runs(&data, results);
    }
    char *directory = path_join(results->directory, SUMMARY_DIRECTORY), *usual = path_join(directory, REPORT_FILE);
    bool ok = (path || file_make_directories(directory, err)) && page_write(data.root, path ? path : usual, err);
    free(usual);
    free(directory);
    json_decref(data.root);
    return ok;
}
