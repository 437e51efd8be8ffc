/* Another simulator reports nothing but its trace, so the figures of its result come from there. */
#ifndef RUNNER_TASK_EXTERNAL_RESULT_H
#define RUNNER_TASK_EXTERNAL_RESULT_H

#include "reduce/analysis/analysis.h"

/* Adds them to `result` and writes it, or writes a result that says why the run has none. */
bool external_result_complete(const json_t *task, struct analysis *analysis, json_t *result, struct error *err);

#endif
