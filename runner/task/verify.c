/* Reads every byte of the MFIR that an earlier launch stored for a run, and the records of its regions. Where one is
 * damaged it removes the results that vouch for it, so that the run has that work left. */
#include "common/file.h"
#include "compiler/compile.h"
#include "compiler/mfir/reader.h"
#include "runner/task/task.h"
#include <stdlib.h>
#include <string.h>

static bool withdraw_result(const char *directory, struct error *err)
{
    char *path = path_join(directory, RESULT_FILE);
    bool ok = file_remove_tree(path, err);
    free(path);
    return ok;
}

/* Another simulator's trace does not know its run's id. */
static bool is_of_run(const struct task *task, const char *directory, const struct run_result *result,
                      struct error *err)
{
    struct mfir *mfir = mfir_open(directory, err);
    if (!mfir)
        return false;
    const struct mfir_info *info = mfir_info(mfir);
    const char *id = task->options.command ? result->run_id : json_get_text(info->description, "run_id", "");
    bool same = !strcmp(id, result->run_id) &&
                (result->cycles == FIELD_ABSENT || result->cycles == info->end_cycle - info->start_cycle);
    mfir_close(mfir);
    return same || error_damaged(err, "%s/" MFIR_DIRECTORY " belongs to another run", directory);
}

/* A sealed trace is not damage: its analysis has not finished, and will check it. */
static bool verify_mfir(const struct task *task, const char *directory, const struct record *record, struct error *err)
{
    if (!task->traced || !record->simulated || compile_progress(directory).stage == COMPILE_SEALED ||
        (compile_verify(directory, true, err) && is_of_run(task, directory, &record->result, err)))
        return true;
    if (err->kind == ERROR_DAMAGED && withdraw_result(task->directory, err))
        withdraw_result(directory, err);
    return false;
}

/* `listed` is the region's entry in the result of the whole, or null if there is no such result. */
static bool verify_region(const struct task *task, const char *directory, const json_t *listed, struct error *err)
{
    struct record record = record_read(directory, NULL, task->traced);
    bool sound = verify_mfir(task, directory, &record, err);
    if (sound && listed &&
        (!status_is_good(record.status) || record.result.cycles != json_get_integer(listed, "cycles", 0))) {
        error_format(err, ERROR_DAMAGED, 0, "%s is damaged or missing, or belongs to another run", directory);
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
        if (more && !verify_region(task, directory, json_array_get(whole->result.regions, (size_t)i), &own)) {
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
