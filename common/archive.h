/* Directories and archives, through libarchive: a guest's input files, and packed results. */
#ifndef COMMON_ARCHIVE_H
#define COMMON_ARCHIVE_H

#include "common/error.h"
#include <stdint.h>

#define ARCHIVE_DEFAULT_LIMIT_BYTES (UINT64_C(16) << 30)
enum { ARCHIVE_LIMIT_ENTRIES = 1000000 };

/* Whether the name ends in .zip, .tar, .tar.gz, .tgz or the like. */
bool archive_has_suffix(const char *path);

/* Fills the existing `directory` from `path`: the contents of a directory (following its links) or of an archive, known
 * by its suffix, or else the one file under its own name. Nothing lands outside `directory`, no link leads out of it,
 * and at most `limit_bytes` are written. With a null `directory` it makes the same checks and writes nothing.
 * While it runs, `directory` is the process's working directory. */
bool archive_stage(const char *path, const char *directory, uint64_t limit_bytes, struct error *err);
/* Makes the same checks, and counts the bytes that would be written. */
bool archive_measure(const char *path, uint64_t limit_bytes, uint64_t *bytes, struct error *err);

/* Writes `directory` to the archive `path`, atomically, as the folder `top`; the suffix chooses the format.
 * `keep` sees each entry's path below `directory`, and a folder that it refuses is left out whole. */
bool archive_pack(const char *directory, const char *top, const char *path,
                  bool (*keep)(const char *relative, void *context), void *context, struct error *err);

#endif
