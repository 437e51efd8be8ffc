/* What a directory still needs of the task that begins its work, given what earlier launches left there. */
#ifndef RUNNER_SCHEDULE_RESUME_H
#define RUNNER_SCHEDULE_RESUME_H

#include "runner/task/task.h"

enum need { NEED_NOTHING, NEED_ANALYSIS, NEED_EVERYTHING };

/* Where nothing is needed, it brings the directory's replay line up to date, since the inputs may have moved. */
enum need resume_need(const struct task *task);
/* Removes what the work will replace, so that nothing stale can be taken for its result. */
bool resume_clear(const struct task *task, enum need need, struct error *err);

#endif
