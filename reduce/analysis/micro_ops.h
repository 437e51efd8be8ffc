/* Counting instructions where rows are micro-ops. An instruction is one row, or several neighbouring rows with one pc,
 * and it counts at its first. Rounds of a string instruction that share their micro-ops count once each. Everything
 * here is also right for a run whose rows are instructions. */
#ifndef REDUCE_ANALYSIS_MICRO_OPS_H
#define REDUCE_ANALYSIS_MICRO_OPS_H

#include "common/number.h"
#include "compiler/mfir/reader.h"

/* What a scan of retired, squashed or discarded must ask for, to use the two functions below. */
#define INSTRUCTION_COUNT_COLUMNS (MFIR_COLUMN(INSN_MICRO_OP) | MFIR_COLUMN(INSN_ROUNDS))

static inline bool scan_starts_instruction(const struct mfir_scan *scan, size_t i)
{
    return scan->column[INSN_MICRO_OP][i] == MFIR_NULL;
}

/* What the row adds to a count of instructions, or of the executions of its pc. */
static inline int64_t scan_instructions(const struct mfir_scan *scan, size_t i)
{
    return scan_starts_instruction(scan, i) ? max_i64(scan->column[INSN_ROUNDS][i], 1) : 0;
}

/* The same two by random access. */
bool row_starts_instruction(struct mfir *mfir, int relation, int64_t row);
int64_t row_instructions(struct mfir *mfir, int relation, int64_t row);

/* The first and the last row of the retired instruction that `row` belongs to, as far as the trace has them. */
int64_t retired_first_row(struct mfir *mfir, int64_t row);
int64_t retired_last_row(struct mfir *mfir, int64_t row);

/* The instructions among the rows of `retired` from `from_row` up to, but not including, `to_row`. With micro-ops it
 * reads those rows. */
int64_t retired_instructions_between(struct mfir *mfir, int64_t from_row, int64_t to_row);
/* Those that retired in the window, as the run's result counts them. It reads every row. */
int64_t retired_instructions_in_window(struct mfir *mfir);

#endif
