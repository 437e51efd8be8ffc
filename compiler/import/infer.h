/* Takes a log's instructions in fetch order, adds the causes that can be inferred, and writes their rows. */
#ifndef COMPILER_IMPORT_INFER_H
#define COMPILER_IMPORT_INFER_H

#include "compiler/import/facts.h"
#include "compiler/import/logged.h"

struct inference;

/* It counts in `facts` what it infers. */
struct inference *inference_create(struct mfir_writer *writer, struct facts *facts);
void inference_add(struct inference *inference, const struct logged_instruction *instruction);
/* Writes what is still held, and frees the inference. */
void inference_finish(struct inference *inference);

#endif
