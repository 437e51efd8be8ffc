/* Another simulator reports nothing but its trace, so the figures of its result come from there. */
#ifndef RUNNER_TASK_EXTERNAL_RESULT_H
#define RUNNER_TASK_EXTERNAL_RESULT_H

#include "reduce/analysis/analysis.h"
#include "runner/task/task.h"

/* Adds them to its result.json, or writes a result that says why the run has none. `status` is the good one that
 * it has so far. */
bool external_result_complete(const struct task *task, enum status status, struct analysis *analysis,
                              struct error *err);

#endif
