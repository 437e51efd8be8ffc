#include "common/alloc.h"
#include "common/file.h"
#include "reduce/summary/results.h"
#include "runner/campaign/estimate.h"
#include "runner/campaign/keys.h"
#include "runner/schedule/stages.h"
#include "runner/task/task.h"
#include <stdlib.h>
#include <string.h>

static void advance(struct launch *launch, struct active_run *run)
{
    while (!run->waiting && run->stage != STAGE_DONE)
        stage_begin(launch, run);
    if (!run->waiting && run->worked)
        launch->news[launch->news_count++] = (size_t)(run - launch->runs);
}

struct launch *launch_create(struct plan *plan, const char *results, struct transport *transport, int64_t memory_mib)
{
    struct launch *launch = xmalloc(sizeof *launch);
    *launch = (struct launch){
        .plan = plan,
        .results = xstrdup(results),
        .scheduler = scheduler_create(transport, plan->campaign->benchmarks.count, memory_mib),
        .runs = xcalloc(plan->run_count, sizeof *launch->runs),
        .preparers = json_object(),
        .news = xcalloc(plan->run_count, sizeof *launch->news),
    };
    for (size_t i = 0; i < plan->run_count; i++) {
        struct active_run *run = &launch->runs[i];
        run->planned = &plan->runs[i];
        run->directory = results_run_directory(results, run->planned->benchmark, run->planned->machine);
        advance(launch, run);
        launch->progress.runs += run->worked;
        launch->progress.guessed_seconds += run->worked ? estimate_host_seconds(run->planned->options) : 0;
    }
    return launch;
}

void launch_destroy(struct launch *launch)
{
    for (size_t i = 0; i < launch->plan->run_count; i++) {
        free(launch->runs[i].directory);
        free(launch->runs[i].trouble);
    }
    scheduler_destroy(launch->scheduler);
    json_decref(launch->preparers);
    free(launch->news);
    free(launch->runs);
    free(launch->results);
    free(launch);
}

/* A task that was killed wrote no result. A timeout needs one, since only a result is final. */
static void write_missing_result(struct launch *launch, const struct job *job, const char *directory)
{
    const struct outcome *outcome = &job->report.outcome;
    struct error ignored;
    json_t *given = campaign_sim_options(json_object_get(job->task, "options"));
    bool ours = !strcmp(json_get_text(job->task, "kind", ""), "simulate");
    struct run_plan *resolved = ours ? driver_resolve(given, launch->plan->cache, &ignored) : NULL;
    json_t *result = resolved ? driver_empty_result(resolved, outcome->status, outcome->reason)
                              : task_plain_result(job->task, outcome);
    if (resolved)
        driver_write_result(resolved, result, directory, &ignored);
    else
        record_write(directory, RESULT_FILE, result, &ignored);
    json_decref(result);
    json_decref(given);
    run_plan_destroy(resolved);
}

/* If the disk refuses this too, the run reads as interrupted, and the next launch tries it again. */
static void record_failure(struct launch *launch, const struct job *job, const char *directory)
{
    const struct outcome *outcome = &job->report.outcome;
    struct error ignored;
    json_t *record = json_object_get(job->task, "record");
    json_object_set_new(record, "failure",
                        json_pack("{ss so}", "status", vocabulary_name(&status_words, outcome->status), "reason",
                                  json_text(outcome->reason)));
    bool killed = outcome->status == STATUS_TIMEOUT || outcome->status == STATUS_CRASHED;
    if (file_make_directories(directory, &ignored) && record_write(directory, RECORD_FILE, record, &ignored) &&
        killed && !path_has(directory, RESULT_FILE))
        write_missing_result(launch, job, directory);
}

/* What an earlier launch stored turned out to be damaged, so its simulation must be done again. */
static void resubmit(struct launch *launch, const struct job *job, const char *directory)
{
    struct piece piece = {.kind = json_get_text(job->task, "kind", ""),
                          .directory = directory,
                          .run_id = task_run_id(job->task),
                          .options = json_object_get(job->task, "options"),
                          .traced = true,
                          .suggests = options_flag(job->task, "suggests")};
    stage_submit(launch, job->owner, &piece, PIECE_EVERYTHING);
}

static void release_sharers(struct launch *launch, struct active_run *preparer)
{
    json_object_del(launch->preparers, preparer->planned->program_id);
    for (struct active_run *run = preparer->next_sharer; run; run = run->next_sharer) {
        run->waiting--;
        advance(launch, run);
    }
}

static void finish_job(struct launch *launch, struct job *job)
{
    struct active_run *run = job->owner;
    const struct outcome *outcome = &job->report.outcome;
    const char *directory = job->directory;
    bool prepares = !strcmp(json_get_text(job->task, "kind", ""), "prepare");
    if (job->report.damaged && job->resumed) {
        resubmit(launch, job, directory);
    } else if (!status_is_good(outcome->status)) {
        record_failure(launch, job, directory);
        /* Without a checkpoint a run only takes longer, and without a profile it fails by itself. */
        if (!prepares)
            stage_note_trouble(run, outcome->status, outcome->reason);
    }
    if (prepares)
        release_sharers(launch, run);
    run->waiting--;
    advance(launch, run);
    job_destroy(job);
}

static void read_news(const struct active_run *run, struct launch_news *news)
{
    json_t *planned = plan_run_to_json(run->planned);
    struct results_run read = {.planned = planned, .directory = xstrdup(run->directory)};
    results_run_read(&read);
    *news = (struct launch_news){.run = run->planned};
    if (run->trouble)
        news->outcome = *run->trouble;
    outcome_set(&news->outcome, read.status, "%s", read.reason);
    results_run_free(&read);
    json_decref(planned);
}

bool launch_step(struct launch *launch, struct launch_news *news)
{
    *news = (struct launch_news){0};
    struct job *job =
        launch->news_given < launch->news_count ? NULL : scheduler_step(launch->scheduler, &news->warning);
    if (job)
        finish_job(launch, job);
    if (news->warning || launch->news_given == launch->news_count)
        return news->warning;
    read_news(&launch->runs[launch->news[launch->news_given++]], news);
    launch->progress.finished++;
    launch->progress.finished_guessed_seconds += estimate_host_seconds(news->run->options);
    return true;
}

bool launch_has_work(const struct launch *launch)
{
    return scheduler_has_work(launch->scheduler);
}

bool launch_is_running(const struct launch *launch)
{
    return launch->news_given < launch->news_count ||
           (launch_has_work(launch) && !scheduler_must_stop(launch->scheduler));
}

struct launch_progress launch_progress(const struct launch *launch)
{
    struct launch_progress progress = launch->progress;
    progress.busy_slots = scheduler_busy_slots(launch->scheduler);
    return progress;
}
