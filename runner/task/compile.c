/* Compiles one partition, beside the simulation that sealed it. */
#include "compiler/compile.h"
#include "common/file.h"
#include "common/run_files.h"
#include "runner/process/await.h"
#include "runner/task/task.h"
#include <stdlib.h>

struct partition {
    const char *directory;
    uint64_t index;
};

/* A simulation that fails may take its trace away, and another simulator may begin its trace again. If a partition is
 * really lost, the last step of compiling says so. */
static bool is_settled(const void *context)
{
    const struct partition *partition = context;
    return compile_partition_state(partition->directory, partition->index) != PARTITION_ABSENT ||
           path_has(partition->directory, RESULT_FILE);
}

bool task_compile(const struct task *task, struct task_report *report, struct error *err)
{
    (void)report;
    struct partition partition = {task->directory, (uint64_t)task->partition};
    char *trace = path_join(partition.directory, TRACE_DIRECTORY);
    await_condition(trace, is_settled, &partition);
    bool ok = compile_partition(partition.directory, partition.index, err) ||
              compile_partition_state(partition.directory, partition.index) == PARTITION_ABSENT;
    free(trace);
    return ok;
}
