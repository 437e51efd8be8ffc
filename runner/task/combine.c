#include "reduce/summary/combine.h"
#include "runner/task/task.h"

/* Without regions, it is the profile that did not pass. */
static bool report_profile(const json_t *task, struct error *err)
{
    struct record record = record_read(json_get_text(task, "profile", ""), NULL, false);
    struct outcome outcome = {0};
    outcome_set(&outcome, record.simulated || record.status == STATUS_PENDING ? STATUS_INTERRUPTED : record.status,
                "profiling: %s", record.reason);
    record_free(&record);
    return task_write_result(task, task_plain_result(task, &outcome), err);
}

bool task_combine(const json_t *task, struct error *err)
{
    const json_t *regions = json_object_get(task, "regions"), *options = json_object_get(task, "options");
    if (!regions)
        return report_profile(task, err);
    json_t *result = task_plain_result(task, &(struct outcome){.status = STATUS_REGION});
    bool ok =
        combine_regions(json_get_text(task, "directory", ""), regions, options_flag(options, "trace"), result, err);
    json_decref(result);
    return ok;
}
