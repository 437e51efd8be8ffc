/* Counting loop iterations, behind software_iteration. Nothing is stored: the counts are replayed from the trace, a
 * stretch at a time, from a checkpoint at each stretch's start. */
#ifndef COMPILER_MFIR_ITERATIONS_H
#define COMPILER_MFIR_ITERATIONS_H

#include "compiler/mfir/software.h"

struct iterations;

struct iterations *iterations_create(struct mfir *mfir, const struct software_tables *tables);
void iterations_destroy(struct iterations *iterations);
int64_t iterations_find(struct iterations *iterations, int64_t seq);

#endif
