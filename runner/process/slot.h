/* A slot is a small process that runs one task at a time, each in a child of its own.
 *
 * Slots are forked before MPI starts and before the plan is read. A task is therefore a fork without an exec, inherits
 * no threads and little address space, and runs the same code even if the program's file is replaced meanwhile.
 * When its socket closes, for whatever reason, a slot kills its children and ends.
 *
 * Orders, by "order":
 *   start   task, timeout_seconds         with "watch" (a run) and "allowed", reports that run's sealed partitions
 *   side    task, timeout_seconds         runs beside the paused task
 *   allow   allowed                       the task is paused while it has sealed this many partitions or more
 *   cancel                                kills the task that `start` began
 * Events, by "event":
 *   hello   host, memory_mib
 *   sealed  count
 *   done    side, status, reason, damaged, seconds */
#ifndef RUNNER_PROCESS_SLOT_H
#define RUNNER_PROCESS_SLOT_H

#include "common/json.h"
#include "sim/measure/outcome.h"

/* STATUS_PASSED says that the task did its work, whatever became of a simulation in it. */
struct task_report {
    struct outcome outcome;
    bool damaged; /* what an earlier task stored is unusable */
};

typedef void task_function(const json_t *task, struct task_report *report);

_Noreturn void slot_main(int socket, task_function *perform);

#endif
