/* mfir/manifest.json: the list of a run's shards, whose appearance makes its MFIR complete. */
#ifndef COMPILER_MFIR_MANIFEST_H
#define COMPILER_MFIR_MANIFEST_H

#include "common/json.h"

/* Writes the manifest with its checksum. */
bool manifest_write(const char *mfir_directory, const json_t *manifest, struct error *err);
/* The manifest, once its version and checksum are verified. */
json_t *manifest_read(const char *mfir_directory, struct error *err);

#endif
