/* Whether another simulator did what its run asked, from how it ended and from what its trace says. */
#ifndef RUNNER_TASK_EXTERNAL_VERDICT_H
#define RUNNER_TASK_EXTERNAL_VERDICT_H

#include "runner/task/task.h"

/* `status` is as wait gives it, and `errors` the open file of its standard error. False after an error of our own. */
bool external_judge(const struct task *task, int status, int errors, struct outcome *outcome, struct error *err);

#endif
