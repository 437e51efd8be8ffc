/* Counting instructions where rows are micro-ops. An instruction is one row, or several neighbouring rows with one pc,
 * and it counts at its first. Rounds of a string instruction that share their micro-ops count once each. Everything
 * here is also right for a run whose rows are instructions. */
#ifndef REDUCE_ANALYSIS_MICRO_OPS_H
#define REDUCE_ANALYSIS_MICRO_OPS_H

#include "compiler/mfir/instruction_count.h"
#include "reduce/analysis/interval.h"

#define WINDOW_COLUMNS (MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_COMMIT))

/* The cycles in which the window's instructions commit: any, unless the run gives its window by cycles alone. */
struct interval window_commit_cycles(const struct mfir *mfir);

static inline bool scan_retires_in_window(const struct mfir_scan *scan, size_t i, struct interval commit_cycles)
{
    return scan->column[INSN_EDGE][i] != 1 && interval_holds(commit_cycles, scan->column[INSN_COMMIT][i]);
}

/* scan_starts_instruction and scan_instructions, by random access. */
bool row_starts_instruction(struct mfir *mfir, int relation, int64_t row);
int64_t row_instructions(struct mfir *mfir, int relation, int64_t row);

/* The instructions among the rows of `retired` from `from_row` up to, but not including, `to_row`. With micro-ops it
 * reads those rows. */
int64_t retired_instructions_between(struct mfir *mfir, int64_t from_row, int64_t to_row);
/* Those that retired in the window, as the run's result counts them. It reads every row. */
int64_t retired_instructions_in_window(struct mfir *mfir);

#endif
