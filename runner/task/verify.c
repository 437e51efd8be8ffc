/* Reads every byte of the MFIR that an earlier launch stored for a run, and the records of its regions. Where one is
 * damaged it removes the results that vouch for it, so that the run has that work left. */
#include "common/file.h"
#include "compiler/compile.h"
#include "runner/task/task.h"
#include <stdlib.h>

static bool withdraw_result(const char *directory, struct error *err)
{
    char *path = path_join(directory, RESULT_FILE);
    bool ok = file_remove_tree(path, err);
    free(path);
    return ok;
}

/* A sealed trace is not damage: its analysis has not finished, and will check it. */
static bool verify_mfir(const struct task *task, const char *directory, const struct record *record, struct error *err)
{
    if (!task->traced || !record->simulated || compile_progress(directory).stage == COMPILE_SEALED ||
        compile_verify(directory, true, err))
        return true;
    if (err->kind == ERROR_DAMAGED && withdraw_result(task->directory, err))
        withdraw_result(directory, err);
    return false;
}

static bool verify_region(const struct task *task, const char *directory, bool combined, struct error *err)
{
    struct record record = record_read(directory, NULL, task->traced);
    bool sound = verify_mfir(task, directory, &record, err);
    if (sound && combined && !status_is_good(record.status)) {
        error_format(err, ERROR_DAMAGED, 0, "%s is damaged or missing", directory);
        withdraw_result(task->directory, err);
        sound = false;
    }
    record_free(&record);
    return sound;
}

static bool verify_regions(const struct task *task, const struct record *whole, struct error *err)
{
    bool sound = true, more = true;
    for (int64_t i = 0; more; i++) {
        struct error own;
        char *directory = record_region_directory(task->directory, (size_t)i);
        more = whole->simulated ? i < whole->result.region_count : path_exists(directory);
        if (more && !verify_region(task, directory, whole->simulated, &own)) {
            *err = own;
            sound = false;
        }
        free(directory);
    }
    return sound;
}

bool task_verify(const struct task *task, struct task_report *report, struct error *err)
{
    (void)report;
    struct record record = record_read(task->directory, task->run_id, false);
    bool sound =
        task->options.regions ? verify_regions(task, &record, err) : verify_mfir(task, task->directory, &record, err);
    record_free(&record);
    return sound;
}
