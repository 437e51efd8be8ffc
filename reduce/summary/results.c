/* RESULTS/campaign.json, read. */
#include "reduce/summary/results.h"
#include "common/alloc.h"
#include "common/checked_json.h"
#include "common/file.h"
#include <stdlib.h>
#include <string.h>

static const struct field entry_fields[] = {
    FIELD(struct run_entry, benchmark),    FIELD(struct run_entry, machine),
    FIELD(struct run_entry, run_id),       FIELD(struct run_entry, traced),
    FIELD(struct run_entry, host_warmups), FIELD(struct run_entry, repetitions),
    FIELD(struct run_entry, confirm),      {0},
};

json_t *run_entry_to_json(const struct run_entry *entry)
{
    json_t *object = fields_to_json(entry_fields, entry);
    json_object_set_new(object, "traced", json_boolean(entry->traced));
    return object;
}

/* A flipped bit leaves one of two marks. A cut, or the zeros that a crash leaves, may leave only part of the opening.
 */
static bool was_written_by_a_launch(const char *path)
{
    static const char opening[] = "{\n  \"schema\": \"" CAMPAIGN_SCHEMA, key[] = "\"simulator_source_hash\"";
    struct error ignored;
    size_t bytes = 0;
    char *text = file_read(path, JSON_LIMIT_BYTES, &bytes, &ignored);
    bool ours = text && (!strncmp(text, opening, strlen(text)) ||
                         memmem(text, bytes, CAMPAIGN_SCHEMA, strlen(CAMPAIGN_SCHEMA)) ||
                         memmem(text, bytes, key, strlen(key)));
    free(text);
    return ours;
}

/* The error is ERROR_DAMAGED for a launch's own file, and ERROR_INPUT for anything else. */
static json_t *read_campaign(const char *directory, struct error *err)
{
    char *path = path_join(directory, CAMPAIGN_FILE);
    json_t *campaign = checked_json_read(path, err);
    if (!strcmp(json_get_text(campaign, "schema", ""), CAMPAIGN_SCHEMA)) {
        free(path);
        return campaign;
    }
    if (!path_exists(path))
        error_format(err, ERROR_INPUT, 0, "%s is not a campaign's results: it has no " CAMPAIGN_FILE, directory);
    else if (!campaign && was_written_by_a_launch(path))
        error_format(err, ERROR_DAMAGED, 0, "%s; running the campaign again repairs it", err->text);
    else
        error_format(err, ERROR_INPUT, 0, "%s is not a results directory's own file (" CAMPAIGN_SCHEMA ")", path);
    json_decref(campaign);
    free(path);
    return NULL;
}

char *results_read_name(const char *directory, struct error *err)
{
    json_t *campaign = read_campaign(directory, err);
    char *name = campaign ? xstrdup(json_get_text(campaign, "name", "")) : NULL;
    json_decref(campaign);
    return name;
}

bool results_is_plain_name(const char *name)
{
    return name && *name && *name != '.' && !strchr(name, '/');
}

char *results_only_run(const char *directory)
{
    struct error ignored;
    json_t *campaign = read_campaign(directory, &ignored), *runs = json_object_get(campaign, "runs");
    const char *benchmark = json_get_text(json_array_get(runs, 0), "benchmark", NULL);
    const char *machine = json_get_text(json_array_get(runs, 0), "machine", NULL);
    bool single = json_array_size(runs) == 1 && results_is_plain_name(benchmark) && results_is_plain_name(machine);
    char *run = single ? results_run_directory(directory, benchmark, machine) : NULL;
    json_decref(campaign);
    return run;
}

static bool read_runs(struct results *results)
{
    const json_t *runs = json_object_get(results->campaign, "runs");
    const char *baseline = json_get_text(results->campaign, "baseline", "");
    if (!json_array_size(runs) || json_array_size(runs) != results->benchmark_count * results->machine_count)
        return false;
    results->runs = xcalloc(json_array_size(runs), sizeof *results->runs);
    results->baseline = SIZE_MAX;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        struct run_entry entry;
        fields_read(entry_fields, json_array_get(runs, i), &entry);
        if (!results_is_plain_name(entry.benchmark) || !results_is_plain_name(entry.machine) || !entry.run_id) {
            fields_release(entry_fields, &entry);
            return false;
        }
        if (i < results->machine_count && !strcmp(entry.machine, baseline))
            results->baseline = i;
        results->runs[results->run_count++] = results_run_read(results->directory, &entry);
        results->good_count += status_is_good(results->runs[i].status);
    }
    return results->baseline != SIZE_MAX;
}

static struct cell setting_cell(const json_t *value)
{
    if (json_is_boolean(value))
        return cell_text(json_is_true(value) ? "true" : "false");
    return json_is_integer(value) ? cell_integer(json_integer_value(value))
           : json_is_real(value)  ? cell_real(json_real_value(value))
                                  : cell_text(json_string_value(value));
}

static struct results_machine read_machine(const json_t *entry)
{
    json_t *given = json_object_get(json_object_get(entry, "options"), "set"), *text;
    struct results_machine machine = {xcalloc(json_object_size(given), sizeof *machine.settings), 0};
    const char *key;
    json_object_foreach(given, key, text)
        machine.settings[machine.setting_count++] = (struct results_setting){
            key, json_string_value(text), setting_cell(json_object_get(json_object_get(entry, "settings"), key))};
    return machine;
}

static struct table *read_sweeps(const struct results *results)
{
    json_t *sweeps = json_object_get(results->campaign, "sweeps"), *values;
    struct table_column *columns = xcalloc(json_object_size(sweeps), sizeof *columns);
    struct cell *cells = xcalloc(json_object_size(sweeps), sizeof *cells);
    size_t count = 0;
    const char *key;
    json_object_foreach(sweeps, key, values)
        columns[count++] = (struct table_column){key, CELL_NULL, "a setting of the run's machine"};
    struct table *table = count ? table_create(columns, count) : NULL;
    for (size_t run = 0; table && run < results->run_count; run++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = setting_cell(json_array_get(json_object_get(sweeps, columns[i].name), run));
        table_add_row(table, cells, count);
    }
    free(cells);
    free(columns);
    return table;
}

struct results *results_open(const char *directory, struct error *err)
{
    json_t *campaign = read_campaign(directory, err), *machines = json_object_get(campaign, "machines");
    if (!campaign)
        return NULL;
    struct results *results = xmalloc(sizeof *results);
    *results = (struct results){
        .directory = xstrdup(directory),
        .campaign = campaign,
        .name = json_get_text(campaign, "name", ""),
        .benchmark_count = json_array_size(json_object_get(campaign, "benchmarks")),
        .machine_count = json_array_size(machines),
        .machines = xcalloc(json_array_size(machines), sizeof *results->machines),
    };
    for (size_t i = 0; i < results->machine_count; i++)
        results->machines[i] = read_machine(json_array_get(machines, i));
    if (read_runs(results)) {
        results->sweeps = read_sweeps(results);
        return results;
    }
    error_format(err, ERROR_DAMAGED, 0, "%s/" CAMPAIGN_FILE ": the list of runs is damaged", directory);
    results_close(results);
    return NULL;
}

void results_close(struct results *results)
{
    if (!results)
        return;
    for (size_t i = 0; i < results->run_count; i++) {
        fields_release(entry_fields, &results->runs[i].entry);
        results_run_free(&results->runs[i]);
    }
    for (size_t i = 0; i < results->machine_count; i++)
        free(results->machines[i].settings);
    table_destroy(results->sweeps);
    json_decref(results->campaign);
    free(results->machines);
    free(results->runs);
    free(results->directory);
    free(results);
}
