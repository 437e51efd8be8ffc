/* A file system for SQLite: the usual one, with a limit on the bytes in all open files. A query's only files are
 * temporary ones, which SQLite unlinks as it opens them. */
#ifndef REDUCE_SQL_TEMPORARY_FILES_H
#define REDUCE_SQL_TEMPORARY_FILES_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

struct temporary_files {
    sqlite3_vfs vfs, *usual;
    char name[32]; /* for sqlite3_open_v2 */
    int64_t bytes, limit_bytes;
    bool exceeded; /* a write was refused, with SQLITE_FULL */
};

/* There is no limit at first. `files` must stay in place, and outlive its databases. */
void temporary_files_register(struct temporary_files *files);
void temporary_files_unregister(struct temporary_files *files);

#endif
