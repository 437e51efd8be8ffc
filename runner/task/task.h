/* What a slot's child does. A task is a JSON object with a "kind" and a "directory":
 *   simulate  options, record, certificate       one simulation
 *   external  options, record                    another simulator's command
 *   prepare   options, record, regions, inputs   a program's profile and checkpoints
 *   combine   options, record, regions, profile
 *   compile   partition
 *   analyse   what the task before it had, and "suggests"
 * `record` is the directory's run.json, which is written before anything else. */
#ifndef RUNNER_TASK_TASK_H
#define RUNNER_TASK_TASK_H

#include "runner/process/slot.h"
#include "sim/driver/driver.h"

void task_perform(const json_t *task, struct task_report *report);

const char *task_run_id(const json_t *task);
/* The result.json of a task that is not one simulation of ours, without figures. */
json_t *task_plain_result(const json_t *task, const struct outcome *outcome);
/* Takes the result. */
bool task_write_result(const json_t *task, json_t *result, struct error *err);

/* The kinds that have a file of their own. An error of kind ERROR_INPUT is the run's own failure. */
bool task_compile(const json_t *task, struct error *err);
bool task_analyse(const json_t *task, struct error *err);
bool task_external(const json_t *task, struct error *err);
bool task_prepare(const json_t *task, struct error *err);
bool task_combine(const json_t *task, struct error *err);

/* The task's options, resolved. The cache must outlive the plan. */
struct run_plan *task_resolve(const json_t *task, struct input_cache *cache, struct error *err);
/* Binds this process, and what it starts, to the options' allocation limit. */
void task_limit_allocation(const json_t *options);
/* For when an input is no longer what the plan saw; the next launch looks again. */
bool task_refuse_changed_input(struct error *err);

#endif
