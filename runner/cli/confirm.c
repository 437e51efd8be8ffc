#include "runner/cli/confirm.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "reduce/fixes/change.h"
#include "reduce/fixes/fixes.h"
#include "reduce/fixes/forecast.h"
#include "runner/cli/print.h"
#include "runner/cli/resimulate.h"
#include "runner/cli/scratch.h"
#include "runner/schedule/scheduler.h"
#include "runner/task/task.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The run's own budgets were for another machine. A simulation that makes no progress ends itself. */
enum { NO_TIMEOUT_SECONDS = 1 << 30, STALL_SECONDS = 60 };

/* The simulations of one changed machine: one for each region of a whole. */
struct trial {
    const char *change;
    size_t running;
    int64_t weighted_cycles;
    char *failure;
};

/* One of those. */
struct part {
    struct trial *trial;
    int64_t weight;
};

struct confirmation {
    struct run_view *view;
    struct run_region window, *regions; /* a single window is one region of weight 1 */
    size_t region_count;
    const char *run_id;
    struct input_cache *cache;
    struct transport *transport;
    struct scheduler *scheduler;
    struct scratch *scratch;
    size_t submitted;
    int64_t baseline_cycles;
    bool complete, warned;
};

/* Takes the reason. */
static void fail(struct trial *trial, char *reason)
{
    free(trial->failure);
    trial->failure = reason;
}

static void submit_part(struct confirmation *work, struct part *part, const struct run_plan *plan)
{
    struct job *job = xmalloc(sizeof *job);
    *job = (struct job){.directory = xformat("%s/%zu", scratch_path(work->scratch), work->submitted++),
                        .timeout_seconds = NO_TIMEOUT_SECONDS,
                        .memory_mib = SCHEDULER_TASK_MIB,
                        .owner = part};
    struct task task = {TASK_SIMULATE, job->directory, plan->run_id, .options.values = plan->options,
                        .known_inputs = input_cache_known(work->cache, plan->options)};
    job->task = task_to_json(&task);
    json_decref(task.known_inputs);
    scheduler_submit(work->scheduler, job);
    part->trial->running++;
}

static void submit(struct confirmation *work, struct trial *trial, struct part *parts)
{
    json_t *settings = change_settings(trial->change);
    for (size_t i = 0; i < work->region_count && !trial->failure; i++) {
        struct error err;
        struct run_plan *plan = resimulate_plan(work->regions[i].directory, settings, work->cache, &err);
        parts[i] = (struct part){trial, work->regions[i].weight};
        if (plan)
            submit_part(work, &parts[i], plan);
        else
            fail(trial, xstrdup(err.text));
        run_plan_destroy(plan);
    }
    json_decref(settings);
}

static void take_result(const struct job *job)
{
    const struct part *part = job->owner;
    struct record record = record_read(job->directory, NULL, false);
    const struct outcome *outcome = &job->report.outcome;
    bool ran = status_is_good(outcome->status);
    if (ran && record.simulated)
        part->trial->weighted_cycles += part->weight * record.result.cycles;
    else
        fail(part->trial, xformat("%s: %s", vocabulary_name(&status_words, ran ? record.status : outcome->status),
                                  ran ? record.reason : outcome->reason));
    part->trial->running--;
    record_free(&record);
    struct error ignored; /* the whole scratch directory goes in the end */
    file_remove_tree(job->directory, &ignored);
}

static int64_t cycles_of(const struct confirmation *work, const struct trial *trial)
{
    return scale_count(work->view->scale, trial->weighted_cycles);
}

static void keep(struct confirmation *work, const struct trial *trial)
{
    struct error err;
    struct measurement measurement = {trial->change, work->baseline_cycles, cycles_of(work, trial), trial->failure};
    measurements_add(measurements_of(work->view), &measurement);
    work->complete &= !trial->failure;
    if (trial->failure || measurement_store(work->view->directory, work->run_id, &measurement, &err) || work->warned)
        return;
    cli_warn("the measurements are not stored: %s", err.text);
    work->warned = true;
}

/* The machine as it was is the change "". */
static bool conclude(struct confirmation *work, const struct trial *trial, struct error *err)
{
    if (*trial->change) {
        keep(work, trial);
        return true;
    }
    if (trial->failure)
        return error_damaged(err, "simulating %s again: %s", work->view->directory, trial->failure);
    work->baseline_cycles = cycles_of(work, trial);
    if (work->baseline_cycles != work->view->cycles)
        cli_warn("the run took %" PRId64 " cycles, and takes %" PRId64
                 " in this version, from which gains are measured",
                 work->view->cycles, work->baseline_cycles);
    return true;
}

/* Each result is kept as soon as it is known, so that an interruption loses little. */
static bool await_trials(struct confirmation *work, struct error *err)
{
    bool ok = true;
    while (ok && scheduler_has_work(work->scheduler)) {
        const char *warning;
        struct job *job = scheduler_step(work->scheduler, &warning);
        if (warning)
            cli_warn("%s", warning);
        if (job) {
            const struct trial *trial = ((struct part *)job->owner)->trial;
            take_result(job);
            job_destroy(job);
            ok = trial->running || conclude(work, trial, err);
        }
        if (ok && scheduler_must_stop(work->scheduler))
            ok = error_system(err, ERROR_IO, 0, "the simulations were cut short; those that ended are kept");
    }
    return ok;
}

static bool run_trials(struct confirmation *work, const json_t *changes, struct error *err)
{
    size_t count = json_array_size(changes);
    struct trial *trials = xcalloc(count, sizeof *trials);
    struct part *parts = xcalloc(count * work->region_count, sizeof *parts);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        trials[i].change = json_string_value(json_array_get(changes, i));
        submit(work, &trials[i], parts + i * work->region_count);
        ok = trials[i].running || conclude(work, &trials[i], err);
    }
    ok = ok && await_trials(work, err);
    for (size_t i = 0; i < count; i++)
        free(trials[i].failure);
    free(parts);
    free(trials);
    return ok;
}

/* Fails where the run cannot be repeated. `*same` says that this simulator would give it the identity that it has. */
static bool check_repeatable(struct confirmation *work, bool *same, struct error *err)
{
    json_t *none = json_object();
    bool ok = true;
    *same = true;
    for (size_t i = 0; ok && i < work->region_count; i++) {
        struct run_plan *plan = resimulate_plan(work->regions[i].directory, none, work->cache, err);
        json_t *result = record_file(work->regions[i].directory, RESULT_FILE);
        ok = plan;
        *same &= plan && !strcmp(plan->run_id, json_get_text(result, "run_id", ""));
        json_decref(result);
        run_plan_destroy(plan);
    }
    json_decref(none);
    return ok;
}

/* A gain compares two results of one simulator, so a run that another version made is first repeated as it was. */
static bool measure(struct confirmation *work, const struct table *proposed, size_t candidates, struct error *err)
{
    bool same, ok = check_repeatable(work, &same, err);
    json_t *changes = json_pack("[s]", "");
    ok = ok && (same || run_trials(work, changes, err));
    while (ok && json_array_size(changes)) {
        json_decref(changes);
        changes = fixes_unmeasured(proposed, candidates, measurements_of(work->view));
        ok = run_trials(work, changes, err);
    }
    json_decref(changes);
    return ok;
}

static void warn(const char *text)
{
    cli_warn("%s", text);
}

/* The slots are forked before the scratch directory's thread starts. */
static bool open_and_measure(struct confirmation *work, const struct table *proposed, size_t candidates, int jobs,
                             struct error *err)
{
    work->transport = transport_open_local(
        &(struct transport_options){jobs, task_perform, .stall_seconds = STALL_SECONDS, .warn = warn}, err);
    if (!work->transport)
        return false;
    work->scheduler = scheduler_create(work->transport, 1, 0);
    work->cache = input_cache_create();
    work->scratch = scratch_create(err);
    bool ok = work->scratch && measure(work, proposed, candidates, err);
    scheduler_destroy(work->scheduler);
    work->transport->close(work->transport);
    scratch_destroy(work->scratch);
    input_cache_destroy(work->cache);
    return ok;
}

bool confirm_fixes(struct run_view *view, size_t candidates, int jobs, bool *complete, struct error *err)
{
    const struct table *proposed = fixes_proposed(view, err);
    if (!proposed)
        return false;
    const struct forecast *forecast = forecast_of(view, err);
    if (!forecast)
        return false;
    for (size_t i = 0; !forecast->replayable && i < proposed->note_count; i++)
        cli_warn("%s", proposed->notes[i]);
    json_t *changes = fixes_unmeasured(proposed, candidates, measurements_of(view));
    json_t *result = record_file(view->directory, RESULT_FILE);
    struct confirmation work = {view,
                                {.directory = view->directory, .weight = 1},
                                .regions = view->whole ? view->regions.at : &work.window,
                                .region_count = view->whole ? view->regions.count : 1,
                                .run_id = json_get_text(result, "run_id", ""),
                                .baseline_cycles = view->cycles,
                                .complete = true};
    int64_t simulations = (int64_t)(json_array_size(changes) * work.region_count);
    bool ok = !simulations || open_and_measure(&work, proposed, candidates, (int)min_i64(jobs, simulations), err);
    *complete = work.complete;
    json_decref(result);
    json_decref(changes);
    return ok;
}
