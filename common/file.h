/* Paths, whole-file reads and atomic writes. Returned strings are the caller's to free. */
#ifndef COMMON_FILE_H
#define COMMON_FILE_H

#include "common/error.h"
#include <dirent.h>
#include <stddef.h>
#include <stdint.h>

/* `name` itself when it is absolute. */
char *path_join(const char *directory, const char *name);
char *path_directory(const char *path);
bool path_exists(const char *path);
bool path_has(const char *directory, const char *name);
/* For scandir: by bytes, since alphasort depends on the locale. */
int path_compare_entries(const struct dirent **a, const struct dirent **b);

/* The contents with a NUL after them. A file above `limit_bytes` is an error. `bytes` may be null. */
char *file_read(const char *path, size_t limit_bytes, size_t *bytes, struct error *err);
/* Writes to a temporary name, syncs and renames: `path` is either as it was or complete. */
bool file_write(const char *path, const void *data, size_t bytes, struct error *err);
/* The two halves of file_write, for a file that is streamed. A failed commit removes the temporary file. */
char *file_temporary_name(const char *path);
bool file_commit(const char *temporary, const char *path, struct error *err);
/* Whether a name is of that kind, as those that a killed writer leaves behind are. */
bool file_is_temporary(const char *name);
bool file_write_all(int descriptor, const void *data, size_t bytes, const char *path, struct error *err);
/* Reads exactly `bytes` at `offset`. A file that ends first is damaged. */
bool file_read_at(int descriptor, void *data, size_t bytes, uint64_t offset, const char *path, struct error *err);

/* It never makes a folder that the path leaves again by "..", which is how a lease fences its holder off. */
bool file_make_directories(const char *path, struct error *err);
/* A new, empty directory under $TMPDIR. */
char *file_make_temporary_directory(struct error *err);
/* Does not follow symbolic links. A missing path is no error. */
bool file_remove_tree(const char *path, struct error *err);

#endif
