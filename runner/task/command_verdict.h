/* Whether a command that a task has run did what the benchmark expects. */
#ifndef RUNNER_TASK_COMMAND_VERDICT_H
#define RUNNER_TASK_COMMAND_VERDICT_H

#include "runner/campaign/run_options.h"
#include "sim/measure/outcome.h"

/* True if it exited as expected; otherwise it sets the outcome. `signal_number` is 0 for a command that exited. */
bool command_judge_exit(const struct run_options *options, int signal_number, int exit_code, struct outcome *outcome);
/* Sets the outcome if its standard output, in that file, is not the expected one. False after an error. */
bool command_judge_output(const struct run_options *options, const char *path, struct outcome *outcome,
                          struct error *err);

#endif
