#include "sim/driver/staging.h"
#include "common/alloc.h"
#include "common/archive.h"
#include "common/file.h"
#include "sim/driver/stamp.h"
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>

/* A copy is dated this much earlier, so that a write shows however coarse the file system's clock is. */
enum { BACKDATE_SECONDS = 10 };

struct copy {
    char *path;
    uint64_t stamp;
};

struct staging {
    struct copy *copies; /* a folder comes after its contents */
    size_t count, capacity;
};

/* A folder's times change with its entries, and it can only be removed when it is empty. 0 for what is gone. */
static uint64_t stamp_copy(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    return S_ISDIR(status.st_mode) ? status.st_ino : stamp_of_status(&status, 0);
}

static bool backdate(const FTSENT *entry)
{
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, entry->fts_statp->st_mtim};
    times[1].tv_sec -= BACKDATE_SECONDS;
    return utimensat(AT_FDCWD, entry->fts_path, times, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool list_copies(struct staging *staging, const char *work, struct error *err)
{
    FTS *tree = fts_open((char *[]){(char *)work, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return error_system(err, ERROR_IO, errno, "cannot list %s", work);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        bool listed = entry->fts_info == FTS_F ? backdate(entry) : entry->fts_info != FTS_D;
        if (!listed || entry->fts_level == FTS_ROOTLEVEL)
            continue;
        ARRAY_RESERVE(staging->copies, staging->capacity, staging->count + 1);
        staging->copies[staging->count++].path = xstrdup(entry->fts_path);
    }
    fts_close(tree);
    /* Only now, since dating one name of a file changes the stamp of its others. */
    for (size_t i = 0; i < staging->count; i++)
        staging->copies[i].stamp = stamp_copy(staging->copies[i].path);
    return true;
}

struct staging *staging_create(const json_t *files, const char *work, struct error *err)
{
    struct staging *staging = xcalloc(1, sizeof *staging);
    bool ok = file_make_directories(work, err);
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = archive_stage(json_string_value(json_array_get(files, i)), work, ARCHIVE_DEFAULT_LIMIT_BYTES, err);
    if (ok && list_copies(staging, work, err))
        return staging;
    staging_destroy(staging);
    return NULL;
}

void staging_destroy(struct staging *staging)
{
    if (!staging)
        return;
    /* All are judged first, since removing one name of a file changes the stamp of its others. */
    for (size_t i = 0; i < staging->count; i++)
        if (stamp_copy(staging->copies[i].path) != staging->copies[i].stamp)
            staging->copies[i].stamp = 0;
    for (size_t i = 0; i < staging->count; i++) {
        if (staging->copies[i].stamp)
            remove(staging->copies[i].path);
        free(staging->copies[i].path);
    }
    free(staging->copies);
    free(staging);
}
