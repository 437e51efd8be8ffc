#include "reduce/analysis/micro_ops.h"
#include "common/number.h"

bool row_starts_instruction(struct mfir *mfir, int relation, int64_t row)
{
    return !mfir_info(mfir)->micro_ops || mfir_value(mfir, relation, row, INSN_MICRO_OP) == MFIR_NULL;
}

int64_t row_instructions(struct mfir *mfir, int relation, int64_t row)
{
    if (!mfir_info(mfir)->micro_ops)
        return 1;
    return row_starts_instruction(mfir, relation, row) ? max_i64(mfir_value(mfir, relation, row, INSN_ROUNDS), 1) : 0;
}

int64_t retired_instructions_between(struct mfir *mfir, int64_t from_row, int64_t to_row)
{
    from_row = max_i64(from_row, 0);
    to_row = min_i64(to_row, mfir_rows(mfir, MFIR_RETIRED));
    if (!mfir_info(mfir)->micro_ops)
        return max_i64(to_row - from_row, 0);
    int64_t count = 0;
    for (int64_t row = from_row; row < to_row; row++)
        count += row_instructions(mfir, MFIR_RETIRED, row);
    return count;
}

struct interval window_commit_cycles(const struct mfir *mfir)
{
    const struct mfir_info *info = mfir_info(mfir);
    if (info->replayable || info->in_order || mfir_has(mfir, MFIR_RETIRED, INSN_EDGE))
        return (struct interval){INT64_MIN, INT64_MAX};
    return (struct interval){info->start_cycle, info->end_cycle};
}

int64_t retired_instructions_in_window(struct mfir *mfir)
{
    struct interval cycles = window_commit_cycles(mfir);
    int64_t count = 0;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_RETIRED, WINDOW_COLUMNS | INSTRUCTION_COUNT_COLUMNS);
    while (mfir_scan_next(&scan))
        for (size_t i = 0; i < scan.rows; i++)
            count += scan_retires_in_window(&scan, i, cycles) ? scan_instructions(&scan, i) : 0;
    mfir_scan_end(&scan);
    return count;
}
