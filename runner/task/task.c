#include "runner/task/task.h"
#include "common/alloc.h"
#include "common/file.h"
#include "reduce/summary/record.h"
#include "runner/campaign/keys.h"
#include "sim/driver/inputs.h"
#include <assert.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

const char *task_run_id(const json_t *task)
{
    return json_get_text(json_object_get(task, "record"), "run_id", "");
}

json_t *task_plain_result(const json_t *task, const struct outcome *outcome)
{
    return json_pack("{ss ss ss so sb sn sn sn sn sn sn sO}", "schema", RESULT_SCHEMA, "run_id", task_run_id(task),
                     "status", vocabulary_name(&status_words, outcome->status), "reason", json_text(outcome->reason),
                     "completed", outcome->status == STATUS_PASSED, "verified", "cycles", "retired_instructions", "cpi",
                     "ipc", "tma", "options", json_object_get(task, "options"));
}

bool task_write_result(const json_t *task, json_t *result, struct error *err)
{
    bool ok = record_write(json_get_text(task, "directory", ""), RESULT_FILE, result, err);
    json_decref(result);
    return ok;
}

void task_limit_allocation(const json_t *options)
{
    struct rlimit limit;
    rlim_t bytes = (rlim_t)json_get_integer(options, "allocation_limit_mib", 0) << 20;
    if (!bytes || !DRIVER_LIMITS_ALLOCATION || getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur < bytes)
        return;
    limit.rlim_cur = bytes;
    setrlimit(RLIMIT_AS, &limit);
}

bool task_refuse_changed_input(struct error *err)
{
    error_format(err, ERROR_IO, 0, "an input has changed since the launch began; run the campaign again");
    return false;
}

struct run_plan *task_resolve(const json_t *task, struct input_cache *cache, struct error *err)
{
    json_t *options = campaign_sim_options(json_object_get(task, "options"));
    input_cache_assume_certificate(cache, json_object_get(task, "certificate"));
    struct run_plan *plan = driver_resolve(options, cache, err);
    if (!plan)
        err->kind = ERROR_IO; /* the same options resolved at the launch */
    json_decref(options);
    return plan;
}

/* The driver has written the result, and the process has too little memory to do more. */
static void end_without_memory(void *context, const json_t *result)
{
    (void)result;
    outcome_set(&((struct task_report *)context)->outcome, STATUS_PASSED, "%s", "");
    _exit(0);
}

static bool simulate(const json_t *task, struct task_report *report, struct error *err)
{
    struct input_cache *cache = input_cache_create();
    struct run_plan *plan = task_resolve(task, cache, err);
    struct driver_hooks hooks = {.out_of_memory = end_without_memory, .context = report};
    json_t *result = NULL;
    if (plan && (!strcmp(plan->run_id, task_run_id(task)) || task_refuse_changed_input(err)))
        result = driver_execute(plan, json_get_text(task, "directory", ""), &hooks, err);
    bool ok = result;
    json_decref(result);
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    return ok;
}

static bool perform(const json_t *task, struct task_report *report, struct error *err)
{
    const char *kind = json_get_text(task, "kind", ""), *directory = json_get_text(task, "directory", "");
    if (!strcmp(kind, "compile"))
        return task_compile(task, err);
    if (!strcmp(kind, "analyse"))
        return task_analyse(task, err);
    if (!file_make_directories(directory, err) ||
        !record_write(directory, RECORD_FILE, json_object_get(task, "record"), err))
        return false;
    if (!strcmp(kind, "simulate"))
        return simulate(task, report, err);
    if (!strcmp(kind, "external"))
        return task_external(task, err);
    if (!strcmp(kind, "prepare"))
        return task_prepare(task, err);
    assert(!strcmp(kind, "combine"));
    return task_combine(task, err);
}

void task_perform(const json_t *task, struct task_report *report)
{
    struct error err;
    if (perform(task, report, &err)) {
        outcome_set(&report->outcome, STATUS_PASSED, "%s", "");
        return;
    }
    report->damaged = err.kind == ERROR_DAMAGED;
    outcome_set(&report->outcome, err.kind == ERROR_INPUT ? STATUS_FAILED : STATUS_IO_ERROR, "%s", err.text);
}
