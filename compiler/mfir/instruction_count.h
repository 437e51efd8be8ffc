/* Counting instructions in a scan whose rows may be micro-ops. An instruction counts at its first row. */
#ifndef COMPILER_MFIR_INSTRUCTION_COUNT_H
#define COMPILER_MFIR_INSTRUCTION_COUNT_H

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

#endif
