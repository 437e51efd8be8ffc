/* mfir/manifest.json: the list of a run's shards, whose appearance makes its MFIR complete. */
#ifndef COMPILER_MFIR_MANIFEST_H
#define COMPILER_MFIR_MANIFEST_H

#include "compiler/mfir/reader.h"

/* A file's checksum is chained over pieces of this size. */
enum { CHECKSUM_PIECE_BYTES = 256 << 10 };

/* The last step before the manifest, which may store further files beside the shards. */
struct mfir_annotation {
    bool (*add)(struct mfir *mfir, const void *context, struct error *err);
    const void *context;
};

struct manifest_parts {
    json_t *shards;            /* the entries that shard_write returned, in order */
    const json_t *description; /* members of struct mfir_info, "kinds", and any others; may be null */
    const struct mfir_relation *own;
    int own_count;
    struct mfir_annotation annotation; /* `add` may be null */
};

/* Works out what the description leaves open, removes the files that belong to no part, and writes the manifest. */
bool manifest_write(const char *mfir_directory, const struct manifest_parts *parts, struct error *err);
/* The manifest, once its version and checksum are verified. */
json_t *manifest_read(const char *mfir_directory, struct error *err);

/* {"file": name, "bytes": ..., "checksum": ...}; without "file" if `name` is null. */
json_t *manifest_file_entry(const char *name, const void *data, size_t bytes);
bool manifest_entry_matches(const json_t *entry, const void *data, size_t bytes);
bool manifest_entry_has_checksum(const json_t *entry, uint64_t checksum);

#endif
