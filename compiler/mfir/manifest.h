/* mfir/manifest.json: the list of a run's shards, whose appearance makes its MFIR complete. */
#ifndef COMPILER_MFIR_MANIFEST_H
#define COMPILER_MFIR_MANIFEST_H

#include "common/json.h"

/* A file's checksum is chained over pieces of this size. */
enum { CHECKSUM_PIECE_BYTES = 256 << 10 };

/* Adds the checksum to the manifest, and writes it. */
bool manifest_write(const char *mfir_directory, json_t *manifest, struct error *err);
/* The manifest, once its version and checksum are verified. */
json_t *manifest_read(const char *mfir_directory, struct error *err);

/* {"file": name, "bytes": ..., "checksum": ...}; without "file" if `name` is null. */
json_t *manifest_file_entry(const char *name, const void *data, size_t bytes);
bool manifest_entry_matches(const json_t *entry, const void *data, size_t bytes);
bool manifest_entry_has_checksum(const json_t *entry, uint64_t checksum);

#endif
