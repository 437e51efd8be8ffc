/* A stamp tells whether a file or a tree of files has changed, without reading it.
 *
 * It is a checksum of each file's name, inode, size, mtime and ctime. No program can set a ctime, so a change shows
 * even after it was undone. The device is left out, since its number differs between the clients of a network file
 * system. */
#ifndef SIM_DRIVER_STAMP_H
#define SIM_DRIVER_STAMP_H

#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>

struct stamp {
    uint64_t value;
    struct timespec newest_time; /* the last ctime in the tree */
    char newest_path[PATH_MAX];
};

/* Of one file, and on top of `seed`. */
uint64_t stamp_of_status(const struct stat *status, uint64_t seed);
/* Follows links, and covers them too. A missing path has a stamp of its own. */
void stamp_take(struct stamp *stamp, const char *path);
/* Two writes within one tick of a file system's clock leave the same times. This waits, if need be, until the tick of
 * the last change is over, so that every later change gives another stamp. */
void stamp_settle(const struct stamp *stamp);

#endif
