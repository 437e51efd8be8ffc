/* A shard's compressed chunks as an HDF5 file. */
#ifndef COMPILER_MFIR_SHARD_FILE_H
#define COMPILER_MFIR_SHARD_FILE_H

#include "compiler/mfir/layout.h"

struct packed_column {
    struct index_entry *chunks; /* `offset` is in `packed` until the file is made */
    size_t count, capacity;
    size_t far_count;
};

struct packed_relation {
    const struct mfir_relation *schema;
    size_t rows;
    struct packed_column columns[MFIR_MAX_COLUMNS];
};

struct shard_file {
    void *image;
    size_t bytes, index_offset, index_bytes;
};

/* `relations` may hold null pointers. False if HDF5 fails. */
bool shard_file_make(struct shard_file *file, struct packed_relation *const *relations, int count,
                     const uint8_t *packed, size_t packed_bytes);

#endif
