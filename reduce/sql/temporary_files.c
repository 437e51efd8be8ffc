#include "reduce/sql/temporary_files.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdio.h>

/* It follows the usual file system's own struct, whose pMethods points here. */
struct counted_file {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *usual;
    struct temporary_files *files;
    int64_t bytes;
};

static struct counted_file *counted_of(sqlite3_file *file)
{
    return (struct counted_file *)file->pMethods;
}

static void resize(struct counted_file *counted, int64_t bytes)
{
    counted->files->bytes += bytes - counted->bytes;
    counted->bytes = bytes;
}

static int write_file(sqlite3_file *file, const void *data, int bytes, sqlite3_int64 offset)
{
    struct counted_file *counted = counted_of(file);
    resize(counted, max_i64(counted->bytes, offset + bytes));
    counted->files->exceeded |= counted->files->bytes > counted->files->limit_bytes;
    return counted->files->exceeded ? SQLITE_FULL : counted->usual->xWrite(file, data, bytes, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 bytes)
{
    resize(counted_of(file), bytes);
    return counted_of(file)->usual->xTruncate(file, bytes);
}

static int close_file(sqlite3_file *file)
{
    struct counted_file *counted = counted_of(file);
    resize(counted, 0);
    file->pMethods = counted->usual;
    return file->pMethods->xClose(file);
}

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *given_flags)
{
    struct temporary_files *files = (struct temporary_files *)vfs;
    int status = files->usual->xOpen(files->usual, path, file, flags, given_flags);
    if (status != SQLITE_OK)
        return status;
    struct counted_file *counted = (struct counted_file *)((char *)file + files->usual->szOsFile);
    *counted = (struct counted_file){*file->pMethods, file->pMethods, files, 0};
    /* In later versions a sort may grow its file without writing, to map it. */
    counted->methods.iVersion = 1;
    counted->methods.xWrite = write_file;
    counted->methods.xTruncate = truncate_file;
    counted->methods.xClose = close_file;
    file->pMethods = &counted->methods;
    return SQLITE_OK;
}

void temporary_files_register(struct temporary_files *files)
{
    sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual)
        alloc_fail();
    *files = (struct temporary_files){*usual, usual, .limit_bytes = INT64_MAX};
    snprintf(files->name, sizeof files->name, "limited-%p", (void *)files);
    files->vfs.zName = files->name;
    files->vfs.szOsFile += (int)sizeof(struct counted_file);
    files->vfs.xOpen = open_file;
    sqlite3_vfs_register(&files->vfs, 0);
}

void temporary_files_unregister(struct temporary_files *files)
{
    sqlite3_vfs_unregister(&files->vfs);
}
