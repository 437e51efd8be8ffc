/* The last step of writing a run's MFIR, once all its shards are there. */
#ifndef COMPILER_MFIR_COMPLETE_H
#define COMPILER_MFIR_COMPLETE_H

#include "compiler/mfir/reader.h"

/* A step before the manifest is written, which may store further files beside the shards. */
struct mfir_annotation {
    bool (*add)(struct mfir *mfir, const void *context, struct error *err);
    const void *context;
};

struct mfir_parts {
    json_t *shards;            /* the entries that shard_write returned, in order */
    const json_t *description; /* members of struct mfir_info, "kinds", and any others; may be null */
    const struct mfir_relation *own;
    int own_count;
    struct mfir_annotation annotation; /* `add` may be null */
};

/* Works out what the description leaves open, from the shards in `mfir_directory`. The annotation's files and the
 * manifest go to `output_directory`. */
bool mfir_complete(const char *mfir_directory, const char *output_directory, const struct mfir_parts *parts,
                   struct error *err);

#endif
