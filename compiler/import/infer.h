/* Takes a log's instructions in fetch order, adds the causes that can be inferred, and writes their rows. */
#ifndef COMPILER_IMPORT_INFER_H
#define COMPILER_IMPORT_INFER_H

#include "compiler/import/operands.h"
#include "compiler/mfir/writer.h"

/* It retired if it has a commit cycle. */
struct logged_instruction {
    int64_t values[INSN_COLUMNS];
    struct operands operands;
    bool exact; /* the log is one of our exports, and gives every column: nothing is inferred */
};

struct inference;

struct inference *inference_create(struct mfir_writer *writer);
void inference_add(struct inference *inference, const struct logged_instruction *instruction);
/* Writes what is still held, and frees the inference. Returns what was inferred, as an array of phrases. */
json_t *inference_finish(struct inference *inference);

#endif
