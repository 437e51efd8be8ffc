/* Copying files of any size, and looking at a file that a user names. */
#ifndef COMMON_FILE_COPY_H
#define COMMON_FILE_COPY_H

#include "common/error.h"
#include <stddef.h>

/* Writes the contents of `path` to an open descriptor, which `name` names in errors. */
bool file_copy_out(const char *path, int descriptor, const char *name, struct error *err);
/* Makes or replaces the file `to`, with the folders above it, and keeps whether it is executable. It is not atomic. */
bool file_copy(const char *from, const char *to, struct error *err);
/* Whether the path leads to a regular file that can be read. */
bool path_is_readable_file(const char *path);
/* False unless it is such a file, with at least so many bytes. */
bool file_read_start(const char *path, void *data, size_t bytes);
/* Whether it is relative and has no "..", so that it stays below any directory that it is joined to. */
bool path_stays_below(const char *path);

#endif
