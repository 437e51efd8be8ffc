/* An instruction or micro-op, on its way from a log's reader to MFIR. */
#ifndef COMPILER_IMPORT_LOGGED_H
#define COMPILER_IMPORT_LOGGED_H

#include "compiler/import/operands.h"
#include "compiler/mfir/writer.h"

/* It retired if it has a commit cycle. */
struct logged_instruction {
    int64_t values[INSN_COLUMNS];
    struct operands operands;
    int64_t micro_pc;   /* its place in its instruction's microcode; null where the log does not say */
    int64_t store_done; /* the cycle in which a committed store was written, or null */
    bool early_loads;   /* a load's writeback is its execution, and not the return of its data */
    bool exact;         /* the log is one of our exports, and gives every column: nothing is inferred */
};

static inline void logged_clear(struct logged_instruction *instruction)
{
    *instruction = (struct logged_instruction){.micro_pc = MFIR_NULL, .store_done = MFIR_NULL};
    mfir_row_clear(instruction->values, INSN_COLUMNS);
}

static inline bool logged_retired(const struct logged_instruction *instruction)
{
    return instruction->values[INSN_COMMIT] != MFIR_NULL;
}

/* Those for which a row has no column go to `dependences`. */
static inline void logged_add_producer(int64_t *values, int64_t producer, int64_t cycle, struct mfir_writer *writer)
{
    for (int column = INSN_PRODUCER1; column <= INSN_PRODUCER4; column++) {
        if (values[column] == MFIR_NULL || values[column] == producer) {
            values[column] = producer;
            return;
        }
    }
    mfir_writer_add(writer, MFIR_DEPENDENCES,
                    (int64_t[DEPENDENCES_COLUMNS]){[DEPENDENCES_CYCLE] = cycle,
                                                   [DEPENDENCES_SRC] = producer,
                                                   [DEPENDENCES_DST] = values[INSN_SEQ],
                                                   [DEPENDENCES_KIND] = EDGE_REGISTER});
}

#endif
