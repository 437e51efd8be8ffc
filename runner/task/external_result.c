#include "runner/task/external_result.h"
#include "reduce/analysis/micro_ops.h"
#include "reduce/modules/registry.h"
#include "runner/campaign/host_kind.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A simulator may open and close a window only between two cycles, and none retires more than this in one. */
enum { WINDOW_SLACK = 64 };

static json_t *count_level_one(const struct table *tma)
{
    json_t *slots = json_object();
    for (size_t i = 0; i < tma->row_count; i++)
        if (table_get(tma, i, "level").integer == 1 && table_get(tma, i, "slots").type == CELL_INTEGER)
            json_object_set_new(slots, table_get(tma, i, "node").text,
                                json_integer(table_get(tma, i, "slots").integer));
    return slots;
}

/* Whether a host has measured what it was asked to. A program may end before its window does. */
static bool fits_window(const struct task *task, enum status status, int64_t retired)
{
    int64_t asked = task->options.instructions;
    return !host_kind_of(task->options.values) || !asked ||
           (retired - WINDOW_SLACK <= asked && (status != STATUS_REGION || retired + WINDOW_SLACK >= asked));
}

static void add_self_report(json_t *result, const struct mfir_info *info)
{
    const struct self_report *report = &info->report;
    json_object_update_new(result,
                           json_pack("{sO* sO* sO* s{ss sO*}}", "observations", report->counters, "cannot_show",
                                     report->cannot_show, "settings", report->settings, "simulator", "name",
                                     info->source, "version", json_object_get(info->description, "source_version")));
    if (report->frequency_mhz == 0)
        return;
    double period_ps = 1e6 / report->frequency_mhz, time_ps = (double)(info->end_cycle - info->start_cycle) * period_ps;
    json_object_update_new(result,
                           json_pack("{sf ss sf so*}", "frequency_mhz", report->frequency_mhz, "clock_basis",
                                     vocabulary_name(&clock_basis_words, CLOCK_DECLARED), "period_ticks", period_ps,
                                     "modeled_time_ticks", time_ps < 0x1p62 ? json_integer(llround(time_ps)) : NULL));
}

bool external_result_complete(const struct task *task, enum status status, struct analysis *analysis, struct error *err)
{
    const struct table *tma = analysis_table(analysis, "tma", err);
    if (!tma)
        return false;
    const struct mfir_info *info = mfir_info(analysis_mfir(analysis));
    int64_t cycles = info->end_cycle - info->start_cycle,
            retired = retired_instructions_in_window(analysis_mfir(analysis));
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
    else if (!fits_window(task, status, retired))
        outcome_set(&outcome, STATUS_FAILED, "it measured %" PRId64 " instructions, and not the %" PRId64 " asked for",
                    retired, task->options.instructions);
    if (outcome.status != STATUS_PENDING)
        return task_write_result(task, task_plain_result(task, &outcome), err);
    json_t *result = record_file(task->directory, RESULT_FILE);
    if (!result)
        return error_damaged(err, "%s/" RESULT_FILE " is damaged", task->directory);
    json_object_update_new(result, json_pack("{sI sI sf sf so}", "cycles", (json_int_t)cycles, "retired_instructions",
                                             (json_int_t)retired, "cpi", (double)cycles / (double)retired, "ipc",
                                             (double)retired / (double)cycles, "tma", count_level_one(tma)));
    add_self_report(result, info);
    int64_t asked = task->options.instructions, excess = llabs(retired - asked);
    if (status == STATUS_REGION && excess && excess <= min_i64(WINDOW_SLACK, asked / 100))
        json_object_set_new(result, "nominal_instructions", json_integer(asked));
    return task_write_result(task, result, err);
}
