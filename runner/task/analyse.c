/* The tasks that follow a traced simulation. */
#include "common/file.h"
#include "compiler/compile.h"
#include "reduce/analysis/diagnosis_text.h"
#include "reduce/report/detail.h"
#include "reduce/summary/record.h"
#include "reduce/summary/stored.h"
#include "runner/task/task.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct partition {
    const char *directory;
    uint64_t index;
};

/* A simulation that fails may take its trace away. */
static bool is_settled(const void *context)
{
    const struct partition *partition = context;
    return compile_partition_state(partition->directory, partition->index) != PARTITION_ABSENT ||
           path_has(partition->directory, RESULT_FILE);
}

bool task_compile(const json_t *task, struct error *err)
{
    struct partition partition = {json_get_text(task, "directory", ""),
                                  (uint64_t)json_get_integer(task, "partition", 0)};
    char *trace = path_join(partition.directory, "trace");
    record_await_condition(trace, is_settled, &partition);
    bool ok = compile_partition(partition.directory, partition.index, err) || !path_exists(trace);
    free(trace);
    return ok;
}

static json_t *count_level_one(const struct table *tma)
{
    json_t *slots = json_object();
    for (size_t i = 0; i < tma->row_count; i++)
        if (table_get(tma, i, "level").integer == 1 && table_get(tma, i, "slots").type == CELL_INTEGER)
            json_object_set_new(slots, table_get(tma, i, "node").text,
                                json_integer(table_get(tma, i, "slots").integer));
    return slots;
}

static int64_t count_retired(struct mfir *mfir)
{
    const struct mfir_info *info = mfir_info(mfir);
    int64_t count = 0;
    struct mfir_scan scan;
    for (mfir_scan_begin(&scan, mfir, MFIR_RETIRED, MFIR_COLUMN(INSN_COMMIT)); mfir_scan_next(&scan);)
        for (size_t i = 0; i < scan.rows; i++)
            count += scan.column[INSN_COMMIT][i] >= info->start_cycle && scan.column[INSN_COMMIT][i] < info->end_cycle;
    mfir_scan_end(&scan);
    return count;
}

/* Another simulator reports nothing but its trace, so its figures come from there. */
static bool complete_external_result(const json_t *task, struct analysis *analysis, json_t *result, struct error *err)
{
    const struct table *tma = analysis_table(analysis, "tma", err);
    if (!tma)
        return false;
    const struct mfir_info *info = mfir_info(analysis_mfir(analysis));
    int64_t cycles = info->end_cycle - info->start_cycle, retired = count_retired(analysis_mfir(analysis));
    int64_t most = json_get_integer(json_object_get(task, "options"), "max_cycles", INT64_MAX);
    struct outcome outcome = {0};
    if (!mfir_status(analysis_mfir(analysis), err))
        return false;
    if (info->dropped)
        outcome_set(&outcome, STATUS_FAILED, "its trace lost %" PRId64 " events, so its figures are unknown",
                    info->dropped);
    else if (cycles <= 0 || retired <= 0)
        outcome_set(&outcome, STATUS_FAILED, "its trace has no retired instruction");
    else if (cycles > most)
        outcome_set(&outcome, STATUS_CYCLE_LIMIT, "it took %" PRId64 " cycles, more than %" PRId64, cycles, most);
    if (outcome.status != STATUS_PENDING)
        return task_write_result(task, task_plain_result(task, &outcome), err);
    json_object_update_new(result, json_pack("{sI sI sf sf so}", "cycles", (json_int_t)cycles, "retired_instructions",
                                             (json_int_t)retired, "cpi", (double)cycles / (double)retired, "ipc",
                                             (double)retired / (double)cycles, "tma", count_level_one(tma)));
    return task_write_result(task, json_incref(result), err);
}

static bool store_table(struct analysis *analysis, const char *directory, const char *module, struct error *err)
{
    const struct table *table = analysis_table(analysis, module, err);
    return table && stored_write(directory, module, table, err);
}

static bool store_analysis(const json_t *task, struct analysis *analysis, struct error *err)
{
    const char *directory = json_get_text(task, "directory", "");
    for (const char *const *module = stored_modules; *module; module++)
        if (!store_table(analysis, directory, *module, err))
            return false;
    if (options_flag(task, "suggests") && !store_table(analysis, directory, "suggestions", err))
        return false;
    char *text = diagnosis_text(analysis, err);
    bool ok = text && detail_store(analysis, directory, err) && record_write_diagnosis(directory, text, err);
    free(text);
    return ok;
}

bool task_analyse(const json_t *task, struct error *err)
{
    const char *directory = json_get_text(task, "directory", "");
    record_await(directory, RESULT_FILE);
    struct record record = record_read(directory, task_run_id(task), false);
    if (!record.simulated) {
        /* The run's own status stands. What it traced is still compiled, so that partitions do not pile up. */
        if (compile_progress(directory).stage == COMPILE_SEALED)
            compile_finish(directory, err);
        record_free(&record);
        return true;
    }
    struct analysis *analysis = compile_finish(directory, err) ? analysis_open(directory, NULL, err) : NULL;
    bool external = json_object_get(json_object_get(task, "options"), "command");
    bool ok = analysis && (!external || complete_external_result(task, analysis, record.result, err)) &&
              store_analysis(task, analysis, err);
    if (analysis)
        analysis_close(analysis);
    record_free(&record);
    return ok;
}
