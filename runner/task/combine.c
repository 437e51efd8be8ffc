#include "reduce/summary/combine.h"
#include "runner/task/task.h"

/* Without regions, it is the profile that did not pass. */
static bool report_profile(const struct task *task, struct error *err)
{
    struct record record = record_read(task->profile, NULL, false);
    struct outcome outcome = {0};
    outcome_set(&outcome, record.simulated || record.status == STATUS_PENDING ? STATUS_INTERRUPTED : record.status,
                "profiling: %s", record.reason);
    record_free(&record);
    return task_write_result(task, task_plain_result(task, &outcome), err);
}

bool task_combine(const struct task *task, struct task_report *report, struct error *err)
{
    (void)report;
    if (!task->regions)
        return report_profile(task, err);
    json_t *result = task_plain_result(task, &(struct outcome){.status = STATUS_REGION});
    bool ok = combine_regions(task->directory, task->regions, task->traced, result, err);
    json_decref(result);
    return ok;
}
