/* Writes a stream to a file, compressed as the name's ending says: .xz, .gz, .bz2 or .zst, and else not at all. */
#ifndef COMMON_COMPRESS_H
#define COMMON_COMPRESS_H

#include "common/error.h"
#include <stddef.h>

struct compressor;

/* A pipe or a device is written in place. Any other file appears by rename, when it is finished. */
struct compressor *compressor_create(const char *path, struct error *err);
bool compressor_write(struct compressor *compressor, const void *data, size_t bytes, struct error *err);
bool compressor_finish(struct compressor *compressor, struct error *err);
/* Also removes a file that was not finished. */
void compressor_destroy(struct compressor *compressor);

#endif
