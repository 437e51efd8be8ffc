#include "reduce/summary/results.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/run_files.h"
#include <stdlib.h>
#include <string.h>

/* A repeat must give the same value for each of these. */
static const char *const simulated_keys[] = {
    "status",       "cycles", "retired_instructions", "whole_program_cycles", "instruction_attempts", "ipc", "cpi",
    "observations", "tma",    "clock_basis",          "period_ticks",         "modeled_time_ticks"};

static void set_verdict(struct results_run *run, enum status status, char *reason)
{
    free(run->reason);
    run->status = status;
    run->reason = reason;
}

static void add_timing(struct results_run *run, const json_t *result)
{
    json_t *host = json_object_get(result, "host"), *timing = json_is_object(host) ? json_copy(host) : json_object();
    json_object_set(timing, "peak_rss_kib", json_object_get(result, "peak_rss_kib"));
    json_array_append_new(run->timings, timing);
}

static const char *find_difference(const json_t *result, const json_t *repeated)
{
    for (size_t i = 0; i < COUNT_OF(simulated_keys); i++) {
        const json_t *a = json_object_get(result, simulated_keys[i]), *b = json_object_get(repeated, simulated_keys[i]);
        if ((a || b) && !json_equal(a, b))
            return simulated_keys[i];
    }
    return NULL;
}

static void read_repeats(struct results_run *run, const json_t *result)
{
    int64_t warmups = json_get_integer(run->planned, "host_warmups", 0);
    int64_t count = warmups + json_get_integer(run->planned, "repetitions", 0);
    for (int64_t i = 0; i < count && status_is_good(run->status); i++) {
        char *directory = record_repeat_directory(run->directory, i, warmups);
        const char *name = directory + strlen(run->directory) + 1, *differs;
        struct record repeat = record_read(directory, json_get_text(run->planned, "run_id", ""), false);
        if (repeat.status == STATUS_PENDING)
            set_verdict(run, STATUS_INTERRUPTED, xformat("%s has not run", name));
        else if (!repeat.simulated)
            set_verdict(run, repeat.status, xformat("%s: %s", name, repeat.reason));
        else if ((differs = find_difference(result, repeat.result)))
            set_verdict(run, STATUS_MISMATCH, xformat("%s differs from the first run in %s", name, differs));
        else if (i >= warmups)
            add_timing(run, repeat.result);
        record_free(&repeat);
        free(directory);
    }
}

static json_t *take_figures(const json_t *result)
{
    json_t *figures = json_object();
    for (size_t i = 0; i < COUNT_OF(simulated_keys); i++)
        json_object_set(figures, simulated_keys[i], json_object_get(result, simulated_keys[i]));
    json_object_del(figures, "observations");
    json_object_set(figures, "regions", json_object_get(result, "region_count"));
    return figures;
}

void results_run_read(struct results_run *run)
{
    bool traced = json_is_true(json_object_get(run->planned, "traced"));
    struct record record = record_read(run->directory, json_get_text(run->planned, "run_id", ""), traced);
    set_verdict(run, record.status, xstrdup(record.reason));
    run->replay = xstrdup(record.status == STATUS_PENDING
                              ? ""
                              : json_get_text(record.result, "replay", json_get_text(record.run, "replay", "")));
    run->timings = json_array();
    if (record.result && record.status != STATUS_PENDING)
        add_timing(run, record.result);
    read_repeats(run, record.result);
    if (status_is_good(run->status)) {
        run->figures = take_figures(record.result);
        run->analysed = traced;
    }
    record_free(&record);
}

void results_run_free(struct results_run *run)
{
    json_decref(run->figures);
    json_decref(run->timings);
    free(run->directory);
    free(run->reason);
    free(run->replay);
}

char *results_run_directory(const char *directory, const char *benchmark, const char *machine)
{
    char *relative = xformat(RUNS_DIRECTORY "/%s/%s", benchmark, machine), *path = path_join(directory, relative);
    free(relative);
    return path;
}

json_t *results_read_campaign(const char *directory, struct error *err)
{
    char *path = path_join(directory, CAMPAIGN_FILE);
    json_t *campaign = NULL;
    if (!path_exists(path))
        error_format(err, ERROR_INPUT, 0, "%s is not a campaign's results: it has no " CAMPAIGN_FILE, directory);
    else if (!(campaign = json_read_file(path, err)))
        err->kind = ERROR_DAMAGED;
    if (campaign && strcmp(json_get_text(campaign, "schema", ""), CAMPAIGN_SCHEMA) != 0) {
        error_format(err, ERROR_INPUT, 0, "%s is not a results directory's own file (" CAMPAIGN_SCHEMA ")", path);
        json_decref(campaign);
        campaign = NULL;
    }
    free(path);
    return campaign;
}

bool results_is_plain_name(const char *name)
{
    return *name && *name != '.' && !strchr(name, '/');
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
        struct results_run *run = &results->runs[results->run_count++];
        run->planned = json_array_get(runs, i);
        run->benchmark = json_get_text(run->planned, "benchmark", "");
        run->machine = json_get_text(run->planned, "machine", "");
        if (!results_is_plain_name(run->benchmark) || !results_is_plain_name(run->machine))
            return false;
        if (i < results->machine_count && !strcmp(run->machine, baseline))
            results->baseline = i;
        run->directory = results_run_directory(results->directory, run->benchmark, run->machine);
        results_run_read(run);
        results->good_count += status_is_good(run->status);
    }
    return results->baseline != SIZE_MAX;
}

struct results *results_open(const char *directory, struct error *err)
{
    json_t *campaign = results_read_campaign(directory, err);
    if (!campaign)
        return NULL;
    struct results *results = xmalloc(sizeof *results);
    *results = (struct results){
        .directory = xstrdup(directory),
        .campaign = campaign,
        .name = json_get_text(campaign, "name", ""),
        .benchmark_count = json_array_size(json_object_get(campaign, "benchmarks")),
        .machine_count = json_array_size(json_object_get(campaign, "machines")),
    };
    if (read_runs(results))
        return results;
    error_format(err, ERROR_DAMAGED, 0, "%s/" CAMPAIGN_FILE ": the list of runs is damaged", directory);
    results_close(results);
    return NULL;
}

void results_close(struct results *results)
{
    if (!results)
        return;
    for (size_t i = 0; i < results->run_count; i++)
        results_run_free(&results->runs[i]);
    json_decref(results->campaign);
    free(results->runs);
    free(results->directory);
    free(results);
}
