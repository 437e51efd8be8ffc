#include "runner/schedule/piece.h"
#include "common/alloc.h"
#include "common/command_line.h"
#include "common/embedded.h"
#include "common/file.h"
#include "common/run_files.h"
#include "compiler/compile.h"
#include "reduce/summary/record.h"
#include "runner/campaign/estimate.h"
#include "runner/campaign/external.h"
#include "runner/campaign/keys.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* The budget that each status ran into. With allow_incomplete, a window that never opened is `failed`. */
static const char *const budget_keys[STATUS_COUNT] = {
    [STATUS_CYCLE_LIMIT] = "max_cycles",      [STATUS_PREFIX] = "max_cycles",
    [STATUS_EVENT_LIMIT] = "max_events",      [STATUS_INSTRUCTION_LIMIT] = "max_instructions",
    [STATUS_OUTPUT_LIMIT] = "max_output_mib", [STATUS_MEMORY_LIMIT] = "allocation_limit_mib",
    [STATUS_TIMEOUT] = "timeout_seconds",
};

static json_t *select_budget(const json_t *options)
{
    json_t *budget = json_object();
    OPTIONS_EACH(spec, campaign_entry_tables) {
        struct option_key key = option_key(spec);
        if (spec->role == OPTION_BUDGET)
            json_object_set(budget, key.text, json_object_get(options, key.text));
    }
    return budget;
}

/* The options that leave the result as it is, but decide what a trace holds. */
static json_t *describe_trace(const struct piece *piece)
{
    if (!piece->traced)
        return json_null();
    return json_pack("{sO* ss}", "domains", json_object_get(piece->options, "domains"), "queue",
                     json_get_text(piece->options, "queue", "blocking"));
}

static bool holds_wanted_records(const struct piece *piece, const struct record *record)
{
    json_t *trace = describe_trace(piece);
    bool holds = !piece->traced || json_equal(trace, json_object_get(record->run, "trace"));
    json_decref(trace);
    return holds && (!options_flag(piece->options, "trace_cycles") || json_object_get(record->result, "cycle_trace"));
}

static bool is_worth_retrying(const struct piece *piece, const struct record *record)
{
    const json_t *former = json_object_get(record->run, "budget");
    bool was_lenient = options_flag(former, "allow_incomplete");
    const char *key = record->status == STATUS_FAILED && was_lenient ? "max_cycles" : budget_keys[record->status];
    if (!key)
        return record->status == STATUS_CRASHED || record->status == STATUS_INTERRUPTED ||
               record->status == STATUS_IO_ERROR;
    if (!strcmp(key, "max_cycles") && was_lenient != options_flag(piece->options, "allow_incomplete"))
        return true;
    return json_get_integer(piece->options, key, INT64_MAX) > json_get_integer(former, key, INT64_MAX);
}

static bool is_analysed(const struct piece *piece, const struct record *record)
{
    return status_is_good(record->status) &&
           !strcmp(json_get_text(record->run, "analysis", ""), analysis_source_hash) &&
           (!piece->suggests || path_has(piece->directory, TABLES_DIRECTORY "/suggestions.json"));
}

static enum piece_need judge(const struct piece *piece, const struct record *record)
{
    if (!record->result || (piece->change && strcmp(piece->change, json_get_text(record->run, "change", "")) != 0))
        return PIECE_EVERYTHING;
    if (!record->simulated)
        return is_worth_retrying(piece, record) ? PIECE_EVERYTHING : PIECE_NOTHING;
    if (!holds_wanted_records(piece, record))
        return PIECE_EVERYTHING;
    if (!piece->traced || is_analysed(piece, record))
        return PIECE_NOTHING;
    enum compile_stage stage = compile_progress(piece->directory).stage;
    return stage == COMPILE_SEALED || stage == COMPILE_DONE ? PIECE_ANALYSIS : PIECE_EVERYTHING;
}

enum piece_need piece_need(const struct piece *piece)
{
    struct record record = record_read(piece->directory, piece->run_id, piece->traced);
    enum piece_need need = judge(piece, &record);
    record_free(&record);
    return need;
}

static json_t *replay_line(const struct piece *piece)
{
    struct error ignored;
    json_t *words = NULL;
    if (!strcmp(piece->kind, "external")) {
        words = external_words(piece->options, "replay/trace", &ignored);
    } else if (!strcmp(piece->kind, "simulate")) {
        json_t *options = campaign_sim_options(piece->options);
        json_object_del(options, "checkpoints");
        words = json_pack("[ssss]", "microflow", "sim", "-o", "replay");
        command_line_add_options(OPTION_TABLES(sim_options), options, words);
        json_decref(options);
    }
    char *line = words ? command_line_for_shell(words) : NULL;
    json_t *text = json_text(line);
    free(line);
    json_decref(words);
    return text;
}

json_t *piece_record(const struct piece *piece)
{
    return json_pack("{ss ss so ss so so ss*}", "schema", RECORD_SCHEMA, "run_id", piece->run_id, "trace",
                     describe_trace(piece), "analysis", analysis_source_hash, "budget", select_budget(piece->options),
                     "replay", replay_line(piece), "change", piece->change);
}

static bool remove_entry(const char *directory, const char *name, struct error *err)
{
    char *path = path_join(directory, name);
    bool ok = file_remove_tree(path, err);
    free(path);
    return ok;
}

bool piece_clear(const struct piece *piece, enum piece_need need, struct error *err)
{
    DIR *listing = opendir(piece->directory);
    if (!listing)
        return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));)
        ok = !file_is_temporary(entry->d_name) || remove_entry(piece->directory, entry->d_name, err);
    closedir(listing);
    /* The files that vouch for the others go first. */
    ok = ok && remove_entry(piece->directory, DIAGNOSIS_FILE, err) &&
         remove_entry(piece->directory, TABLES_DIRECTORY, err);
    if (need == PIECE_ANALYSIS) {
        json_t *record = piece_record(piece);
        ok = ok && record_write(piece->directory, RECORD_FILE, record, err);
        json_decref(record);
        return ok;
    }
    return ok && remove_entry(piece->directory, RESULT_FILE, err) &&
           remove_entry(piece->directory, MFIR_DIRECTORY, err) &&
           remove_entry(piece->directory, TRACE_DIRECTORY, err) && remove_entry(piece->directory, WORK_DIRECTORY, err);
}

static json_t *compile_task(const struct job *job, int64_t partition)
{
    return json_pack("{ss ss sI}", "kind", "compile", "directory", job->directory, "partition", (json_int_t)partition);
}

static json_t *analyse_task(const struct job *job)
{
    json_t *task = json_copy(job->task);
    json_object_set_new(task, "kind", json_string("analyse"));
    return task;
}

struct job *piece_job(const struct piece *piece, enum piece_need need)
{
    static const struct job_follow_ups follow_ups = {compile_task, analyse_task};
    struct job *job = xcalloc(1, sizeof *job);
    job->directory = xstrdup(piece->directory);
    job->follow_ups = &follow_ups;
    job->task = json_pack("{ss ss sO so sb}", "kind", piece->kind, "directory", piece->directory, "options",
                          piece->options, "record", piece_record(piece), "suggests", piece->suggests);
    job->traced = piece->traced;
    job->simulated = need == PIECE_ANALYSIS;
    job->timeout_seconds = json_get_integer(piece->options, "timeout_seconds", 1);
    job->estimate_seconds = estimate_host_seconds(piece->options);
    return job;
}
