/* Writing a run's MFIR from rows, for sources that have no trace. Memory is bounded by one shard. */
#ifndef COMPILER_MFIR_WRITER_H
#define COMPILER_MFIR_WRITER_H

#include "compiler/mfir/complete.h"

struct mfir_writer;

/* Creates RUN/mfir/, in place of any that is there. A shard holds `shard_rows` rows; 0 is the default. */
struct mfir_writer *mfir_writer_create(const char *run_directory, uint64_t shard_rows, struct error *err);
/* `values` has one for each column of the fixed relation, MFIR_NULL where there is none. A failed write is reported by
 * mfir_writer_finish. */
void mfir_writer_add(struct mfir_writer *writer, int relation, const int64_t *values);
/* Writes the manifest and frees the writer; a failure removes RUN/mfir/. `description` is borrowed. Its keys are the
 * members of struct mfir_info, and "kinds", the names of the kinds of flow and resource (by default only
 * "instruction"). It and `annotation` may be null. */
bool mfir_writer_finish(struct mfir_writer *writer, const json_t *description, const struct mfir_annotation *annotation,
                        struct error *err);
/* Frees the writer and removes RUN/mfir/. */
void mfir_writer_abandon(struct mfir_writer *writer);

static inline void mfir_row_clear(int64_t *values, int count)
{
    for (int column = 0; column < count; column++)
        values[column] = MFIR_NULL;
}

#endif
