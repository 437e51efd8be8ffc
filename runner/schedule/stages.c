#include "runner/schedule/stages.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/run_files.h"
#include "reduce/summary/record.h"
#include "reduce/summary/stored.h"
#include "runner/campaign/keys.h"
#include "sim/regions/regions.h"
#include <stdlib.h>
#include <string.h>

void stage_note_trouble(struct active_run *run, enum status status, const char *reason)
{
    if (!run->trouble)
        run->trouble = xcalloc(1, sizeof *run->trouble);
    outcome_set(run->trouble, status, "%s", reason);
    run->worked = true;
}

struct job *stage_submit(struct launch *launch, struct active_run *run, const struct piece *piece, enum piece_need need)
{
    struct error err;
    if (need == PIECE_NOTHING)
        return NULL;
    if (!piece_clear(piece, need, &err)) {
        stage_note_trouble(run, STATUS_IO_ERROR, err.text);
        return NULL;
    }
    struct job *job = piece_job(piece, need);
    json_object_set(job->task, "certificate", run->planned->certificate);
    job->traced &= strcmp(piece->kind, "combine") != 0;
    job->owner = run;
    job->memory_mib = run->planned->reserved_mib ? run->planned->reserved_mib : SCHEDULER_TASK_MIB;
    job->group = run->planned->benchmark_index;
    scheduler_submit(launch->scheduler, job);
    run->waiting++;
    run->worked = true;
    return job;
}

static struct piece own_piece(const struct active_run *run)
{
    static const char *const kinds[] = {
        [RUN_SIMULATED] = "simulate", [RUN_REGIONS] = "combine", [RUN_EXTERNAL] = "external"};
    const struct planned_run *planned = run->planned;
    return (struct piece){.kind = kinds[planned->kind],
                          .directory = run->directory,
                          .run_id = planned->run_id,
                          .options = planned->options,
                          .traced = planned->traced,
                          .suggests = planned->confirm};
}

static char *program_directory(const struct launch *launch, const struct active_run *run)
{
    return xformat("%s/" CHECKPOINTS_DIRECTORY "/%s", launch->results, run->planned->program_id);
}

/* The options of one of the run's simulations, to be changed further. */
static json_t *copy_options(const struct launch *launch, const struct active_run *run, bool traced)
{
    json_t *options = json_deep_copy(run->planned->options);
    if (!traced)
        sim_options_drop_tracing(options);
    if (*run->planned->program_id) {
        char *directory = program_directory(launch, run);
        json_object_set_new(options, "checkpoints", json_string(directory));
        free(directory);
    }
    return options;
}

/* A simulation other than the run's own. Takes the options. */
static void submit_variant(struct launch *launch, struct active_run *run, const char *directory, json_t *options,
                           const char *change)
{
    struct error err;
    json_t *given = campaign_sim_options(options);
    struct run_plan *resolved = driver_resolve(given, launch->plan->cache, &err);
    if (resolved) {
        struct piece piece = {"simulate", directory, resolved->run_id, options, options_flag(options, "trace"),
                              false,      change};
        stage_submit(launch, run, &piece, piece_need(&piece));
    } else {
        stage_note_trouble(run, STATUS_FAILED, err.text);
    }
    run_plan_destroy(resolved);
    json_decref(given);
    json_decref(options);
}

static bool is_good(const struct active_run *run)
{
    struct record record = record_read(run->directory, run->planned->run_id, run->planned->traced);
    bool good = status_is_good(record.status);
    record_free(&record);
    return good;
}

/* The first run to need a program's profile or checkpoints submits the job, and later ones wait for that. */
static void share_preparation(struct launch *launch, struct active_run *run)
{
    const struct planned_run *planned = run->planned;
    int64_t first = json_get_integer(launch->preparers, planned->program_id, -1);
    if (first >= 0) {
        struct active_run *preparer = &launch->runs[first];
        run->next_sharer = preparer->next_sharer;
        preparer->next_sharer = run;
        run->waiting++;
        run->worked = true;
        return;
    }
    char *directory = program_directory(launch, run);
    json_t *options = copy_options(launch, run, false);
    struct piece piece = {.kind = "prepare", .directory = directory, .run_id = planned->program_id, .options = options};
    struct job *job = stage_submit(launch, run, &piece, piece_need(&piece));
    if (job) {
        json_object_set(job->task, "regions", planned->regions);
        json_object_set(job->task, "inputs", planned->inputs);
        job->estimate_seconds = SCHEDULER_FIRST;
        json_object_set_new(launch->preparers, planned->program_id, json_integer(run - launch->runs));
    }
    json_decref(options);
    free(directory);
}

/* The directory needs its run.json before regions/ appears in it, or the next launch would not know it. */
static bool open_region_run(struct active_run *run, const struct piece *piece)
{
    struct error err;
    json_t *record = piece_record(piece);
    bool ok = piece_clear(piece, PIECE_EVERYTHING, &err) && file_make_directories(run->directory, &err) &&
              record_write(run->directory, RECORD_FILE, record, &err);
    json_decref(record);
    if (!ok)
        stage_note_trouble(run, STATUS_IO_ERROR, err.text);
    return ok;
}

static void begin_preparation(struct launch *launch, struct active_run *run)
{
    struct piece piece = own_piece(run);
    run->need = piece_need(&piece);
    if (run->planned->kind == RUN_REGIONS && run->need != PIECE_NOTHING && !open_region_run(run, &piece))
        run->stage = STAGE_DONE;
    else if (run->need == PIECE_EVERYTHING && *run->planned->program_id)
        share_preparation(launch, run);
}

/* Null if the profile did not pass. */
static json_t *find_regions(const struct launch *launch, const struct active_run *run)
{
    if (run->planned->regions)
        return json_incref(run->planned->regions);
    char *directory = program_directory(launch, run);
    struct record record = record_read(directory, run->planned->program_id, false);
    json_t *regions = record.simulated ? json_incref(json_object_get(record.result, "regions")) : NULL;
    record_free(&record);
    free(directory);
    return regions;
}

static void submit_regions(struct launch *launch, struct active_run *run)
{
    json_t *regions = find_regions(launch, run);
    for (size_t i = 0; i < json_array_size(regions); i++) {
        json_t *options = copy_options(launch, run, run->planned->traced);
        region_set_window(json_array_get(regions, i), options);
        char *directory = record_region_directory(run->directory, i);
        submit_variant(launch, run, directory, options, NULL);
        free(directory);
    }
    json_decref(regions);
}

static void begin_measurement(struct launch *launch, struct active_run *run)
{
    if (run->need == PIECE_NOTHING)
        return;
    if (run->planned->kind == RUN_REGIONS) {
        submit_regions(launch, run);
        return;
    }
    struct piece piece = own_piece(run);
    json_t *options = copy_options(launch, run, true);
    piece.options = options;
    stage_submit(launch, run, &piece, run->need);
    json_decref(options);
}

static void begin_combination(struct launch *launch, struct active_run *run)
{
    if (run->planned->kind != RUN_REGIONS || run->need == PIECE_NOTHING)
        return;
    struct piece piece = own_piece(run);
    struct job *job = stage_submit(launch, run, &piece, PIECE_EVERYTHING);
    if (!job)
        return;
    char *profile = program_directory(launch, run);
    json_object_set_new(job->task, "regions", find_regions(launch, run));
    json_object_set_new(job->task, "profile", json_string(profile));
    job->estimate_seconds = SCHEDULER_FIRST;
    free(profile);
}

/* One at a time, so that the warm-ups come first and the repetitions do not compete. */
static void begin_repeat(struct launch *launch, struct active_run *run)
{
    const struct planned_run *planned = run->planned;
    if (run->next_repeat == planned->host_warmups + planned->repetitions || (!run->next_repeat && !is_good(run)))
        return;
    char *directory = record_repeat_directory(run->directory, run->next_repeat++, planned->host_warmups);
    submit_variant(launch, run, directory, copy_options(launch, run, false), NULL);
    free(directory);
    run->stage = STAGE_REPEAT;
}

static void submit_confirmation(struct launch *launch, struct active_run *run, size_t rank, const char *change)
{
    json_t *options = copy_options(launch, run, false);
    if (!json_object_get(options, "set"))
        json_object_set_new(options, "set", json_object());
    char *words = xstrdup(change), *rest = words, *directory = record_confirm_directory(run->directory, rank);
    for (char *value; (value = strtok_r(NULL, " ", &rest));) {
        const char *key = strsep(&value, "=");
        json_object_set_new(json_object_get(options, "set"), key, json_string(value ? value : ""));
    }
    submit_variant(launch, run, directory, options, change);
    free(directory);
    free(words);
}

static void begin_confirmation(struct launch *launch, struct active_run *run)
{
    if (!run->planned->confirm || !is_good(run))
        return;
    struct error err;
    struct table *suggestions = stored_read(run->directory, "suggestions", &err);
    if (!suggestions)
        stage_note_trouble(run, STATUS_IO_ERROR, err.text);
    for (size_t i = 0; suggestions && i < suggestions->row_count && i < (size_t)run->planned->confirm; i++)
        if (table_get(suggestions, i, "change").type == CELL_TEXT)
            submit_confirmation(launch, run, i, table_get(suggestions, i, "change").text);
    table_destroy(suggestions);
}

void stage_begin(struct launch *launch, struct active_run *run)
{
    static void (*const stages[])(struct launch *, struct active_run *) = {[STAGE_PREPARE] = begin_preparation,
                                                                           [STAGE_MEASURE] = begin_measurement,
                                                                           [STAGE_COMBINE] = begin_combination,
                                                                           [STAGE_REPEAT] = begin_repeat,
                                                                           [STAGE_CONFIRM] = begin_confirmation};
    stages[run->stage++](launch, run);
}
