#include "runner/task/external_result.h"
#include "reduce/analysis/micro_ops.h"
#include "reduce/modules/registry.h"
#include <inttypes.h>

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
    for (mfir_scan_begin(&scan, mfir, MFIR_RETIRED, MFIR_COLUMN(INSN_COMMIT) | INSTRUCTION_COUNT_COLUMNS);
         mfir_scan_next(&scan);)
        for (size_t i = 0; i < scan.rows; i++)
            if (scan.column[INSN_COMMIT][i] >= info->start_cycle && scan.column[INSN_COMMIT][i] < info->end_cycle)
                count += scan_instructions(&scan, i);
    mfir_scan_end(&scan);
    return count;
}

bool external_result_complete(const struct task *task, struct analysis *analysis, struct error *err)
{
    const struct table *tma = analysis_table(analysis, "tma", err);
    if (!tma)
        return false;
    const struct mfir_info *info = mfir_info(analysis_mfir(analysis));
    int64_t cycles = info->end_cycle - info->start_cycle, retired = count_retired(analysis_mfir(analysis));
    int64_t most = task->options.budget.limits[LIMIT_CYCLES];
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
    json_t *result = record_file(task->directory, RESULT_FILE);
    if (!result)
        return error_damaged(err, "%s/" RESULT_FILE " is damaged", task->directory);
    json_object_update_new(result, json_pack("{sI sI sf sf so}", "cycles", (json_int_t)cycles, "retired_instructions",
                                             (json_int_t)retired, "cpi", (double)cycles / (double)retired, "ipc",
                                             (double)retired / (double)cycles, "tma", count_level_one(tma)));
    return task_write_result(task, result, err);
}
