#include "sim/driver/stamp.h"
#include "common/alloc.h"
#include "common/archive.h"
#include "common/checksum.h"
#include "common/number.h"
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)
/* Linux dates files by a clock that advances at least every 10 ms. Some file systems keep only seconds, and FAT only
 * even ones. */
#define FINE_TICK_NS (SECOND_NS / 50)
#define COARSE_TICK_NS (2 * SECOND_NS + FINE_TICK_NS)

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * SECOND_NS + time.tv_nsec;
}

uint64_t stamp_of_status(const struct stat *status, uint64_t seed)
{
    int64_t facts[] = {(int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return checksum_bytes(facts, sizeof facts, seed);
}

static void add_status(struct stamp *stamp, const char *path, const struct stat *status)
{
    stamp->value = stamp_of_status(status, stamp->value);
    if (nanoseconds(status->st_ctim) < nanoseconds(stamp->newest_time))
        return;
    stamp->newest_time = status->st_ctim;
    snprintf(stamp->newest_path, sizeof stamp->newest_path, "%s", path);
}

static void add_entry(struct stamp *stamp, const FTSENT *entry)
{
    struct stat status;
    stamp->value = checksum_bytes(entry->fts_name, entry->fts_namelen, stamp->value);
    if (lstat(entry->fts_path, &status) == 0 && S_ISLNK(status.st_mode))
        add_status(stamp, entry->fts_path, &status);
    /* NFS answers stat from a cache, but asks the server when a file is opened. */
    bool plain = entry->fts_info == FTS_F || entry->fts_info == FTS_D;
    int file = plain ? open(entry->fts_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    if (fstat(file, &status) == 0)
        add_status(stamp, entry->fts_path, &status);
    close(file);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void stamp_take(struct stamp *stamp, const char *path)
{
    *stamp = (struct stamp){0};
    snprintf(stamp->newest_path, sizeof stamp->newest_path, "%s", path);
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, compare_names);
    if (!tree && errno == ENOMEM)
        alloc_fail();
    if (!tree)
        return;
    /* A larger tree is refused as an input. */
    size_t count = 0;
    for (const FTSENT *entry; count <= ARCHIVE_LIMIT_ENTRIES && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DP)
            continue;
        add_entry(stamp, entry);
        count++;
    }
    fts_close(tree);
}

void stamp_settle(const struct stamp *stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t tick = stamp->newest_time.tv_nsec ? FINE_TICK_NS : COARSE_TICK_NS;
    /* A server's clock may be ahead of this host's. */
    int64_t wait = tick - max_i64(nanoseconds(now) - nanoseconds(stamp->newest_time), 0);
    struct timespec left = {wait / SECOND_NS, wait % SECOND_NS};
    while (wait > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
