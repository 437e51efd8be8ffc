#include "reduce/report/report.h"
#include "common/alloc.h"
#include "common/embedded.h"
#include "common/file.h"
#include "common/run_files.h"
#include "reduce/analysis/diagnosis_text.h"
#include "reduce/analysis/path.h"
#include "reduce/report/detail.h"
#include "reduce/report/encode.h"
#include "reduce/report/page.h"
#include "reduce/summary/stored.h"
#include <stdlib.h>
#include <string.h>

#define REPORT_SCHEMA "microflow-report/1"

/* Runs' details are left out from where they would take the data past DATA_LIMIT_BYTES. */
enum { DATA_LIMIT_BYTES = 19 * 1000 * 1000, RUN_ROWS = 100 };

static const char *const run_keys[] = {"status", "reason", "cycles", "retired_instructions", "ipc", "run_id", "replay"};

static json_t *begin_data(const char *name)
{
    json_t *meanings = json_object(), *causes = json_object();
    for (size_t i = 0; i < module_count(); i++)
        json_object_set_new(meanings, module_at(i)->name,
                            encode_meanings(module_at(i)->columns, module_at(i)->column_count));
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        json_object_set_new(causes, vocabulary_name(&cause_words, cause), json_string(cause_phrase(cause)));
    return json_pack("{ss ss so so so s{} s[]}", "schema", REPORT_SCHEMA, "version", microflow_version, "name",
                     json_text(name), "meanings", meanings, "causes", causes, "tables", "runs");
}

static json_t *read_diagnosis(const char *run_directory)
{
    struct error ignored; /* the view then shows the tables alone */
    char *text = record_read_diagnosis(run_directory, &ignored);
    json_t *diagnosis = json_text(text);
    free(text);
    return diagnosis;
}

/* Of weighted regions, the detail is that of the one that is diagnosed. */
static json_t *read_detail(const char *run_directory, bool may_have_regions)
{
    json_t *result = may_have_regions ? record_file(run_directory, RESULT_FILE) : NULL;
    json_t *region = json_object_get(result, "diagnosed_region");
    char *directory = region ? record_region_directory(run_directory, (size_t)json_integer_value(region) - 1)
                             : xstrdup(run_directory);
    json_t *members = json_pack("{so? sO*}", "detail", detail_read(directory), "region", region);
    free(directory);
    json_decref(result);
    return members;
}

/* The baseline's runs come first, in case there is no room for all. */
static void add_details(json_t *data, const struct results *results)
{
    size_t bytes = json_dumpb(data, NULL, 0, ENCODE_STYLE), left_out = 0;
    for (size_t turn = 0; turn < results->run_count; turn++) {
        size_t machine = (results->baseline + turn / results->benchmark_count) % results->machine_count;
        const struct results_run *run = results_at(results, turn % results->benchmark_count, machine);
        json_t *entry = json_array_get(json_object_get(data, "runs"), (size_t)(run - results->runs));
        if (!run->analysed)
            continue;
        json_t *members = read_detail(run->directory, json_object_get(run->figures, "regions"));
        bytes += json_string_length(json_object_get(members, "detail"));
        if (bytes <= DATA_LIMIT_BYTES)
            json_object_update(entry, members);
        else
            left_out++;
        json_decref(members);
    }
    json_object_set_new(data, "details_left_out", json_integer((json_int_t)left_out));
}

/* Each machine's own settings, as written and as resolved: the page finds the sweeps in them. */
static json_t *describe_machines(const struct results *results)
{
    json_t *machines = json_array();
    for (size_t i = 0; i < results->machine_count; i++) {
        const json_t *machine = json_array_get(json_object_get(results->campaign, "machines"), i);
        json_t *given = json_object_get(json_object_get(machine, "options"), "set"), *set = json_array(), *value;
        const char *key;
        json_object_foreach(given, key, value)
            json_array_append_new(set, json_pack("{ss sO sO?}", "key", key, "text", value, "value",
                                                 json_object_get(json_object_get(machine, "settings"), key)));
        json_array_append_new(machines,
                              json_pack("{so so}", "name", json_text(results_at(results, 0, i)->machine), "set", set));
    }
    return machines;
}

static void add_campaign(json_t *data, const struct summary *summary)
{
    const struct results *results = summary->results;
    json_object_set_new(data, "machines", describe_machines(results));
    json_object_set_new(data, "baseline", json_text(results_at(results, 0, results->baseline)->machine));
    for (size_t which = 0; which < SUMMARY_TABLES; which++) {
        const struct table *table = summary->tables[which];
        if (which == SUMMARY_HOST) /* so that the page is the same on every host */
            continue;
        json_object_set_new(json_object_get(data, "tables"), summary_names[which], encode_table(table, SIZE_MAX));
        json_object_set_new(json_object_get(data, "meanings"), summary_names[which],
                            encode_meanings(table->columns, table->column_count));
    }
    for (size_t i = 0; i < results->run_count; i++) {
        const struct results_run *run = &results->runs[i];
        bool good = status_is_good(run->status);
        json_array_append_new(json_object_get(data, "runs"),
                              json_pack("{sb sb so* so*}", "good", good, "analysed", run->analysed, "diagnosis",
                                        run->analysed ? read_diagnosis(run->directory) : NULL, "replay",
                                        good ? NULL : json_text(run->replay)));
    }
    add_details(data, results);
}

bool report_campaign(const struct summary *summary, const char *path, struct error *err)
{
    json_t *data = begin_data(summary->results->name);
    add_campaign(data, summary);
    char *directory = path_join(summary->results->directory, SUMMARY_DIRECTORY),
         *usual = path_join(directory, REPORT_FILE);
    bool ok = (path || file_make_directories(directory, err)) && page_write(data, path ? path : usual, err);
    free(usual);
    free(directory);
    json_decref(data);
    return ok;
}

static bool add_run_table(json_t *data, const char *run_directory, struct analysis *analysis, const char *module,
                          struct error *err)
{
    struct table *stored = analysis ? NULL : stored_read(run_directory, module, err);
    const struct table *table = analysis ? analysis_table(analysis, module, err) : stored;
    if (!table)
        return false;
    struct table *folded = !strcmp(module, "causes") ? stored_fold_causes(table, RUN_ROWS) : NULL;
    json_object_set_new(json_object_get(data, "tables"), module,
                        folded ? encode_table(folded, SIZE_MAX) : encode_table(table, RUN_ROWS));
    table_destroy(folded);
    table_destroy(stored);
    return true;
}

static bool add_fresh_detail(json_t *entry, struct analysis *analysis, struct error *err)
{
    char *text = diagnosis_text(analysis, err);
    json_t *detail = text ? detail_create(analysis, err) : NULL;
    if (detail)
        json_object_update_new(entry, json_pack("{so so}", "diagnosis", json_text(text), "detail", detail));
    free(text);
    return detail;
}

/* An import has no result.json, and so none of these figures. */
static json_t *describe_run(const char *run_directory)
{
    json_t *result = record_file(run_directory, RESULT_FILE);
    int status = vocabulary_find(&status_words, json_get_text(result, "status", ""));
    json_t *entry = json_pack("{sb sb}", "good", status < 0 || status_is_good((enum status)status), "analysed", true);
    for (size_t i = 0; i < COUNT_OF(run_keys); i++)
        json_object_set(entry, run_keys[i], json_object_get(result, run_keys[i]));
    json_decref(result);
    return entry;
}

bool report_run(const char *run_directory, struct analysis *analysis, const char *path, struct error *err)
{
    json_t *data = begin_data(run_directory), *entry = describe_run(run_directory);
    json_array_append_new(json_object_get(data, "runs"), entry);
    bool ok = !analysis || add_fresh_detail(entry, analysis, err);
    if (!analysis) {
        json_object_set_new(entry, "diagnosis", read_diagnosis(run_directory));
        json_object_update_new(entry, read_detail(run_directory, true));
    }
    for (const char *const *module = stored_modules; ok && *module; module++)
        ok = add_run_table(data, run_directory, analysis, *module, err);
    ok = ok && page_write(data, path, err);
    json_decref(data);
    return ok;
}
