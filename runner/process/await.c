#include "runner/process/await.h"
#include "common/file.h"
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

/* NFS remembers that a name is absent for up to a minute. */
enum { AWAIT_NAPS = 1200, NAP_MICROSECONDS = 50000 };

void await_condition(const char *directory, bool (*holds)(const void *context), const void *context)
{
    for (int naps = 0; naps < AWAIT_NAPS && !holds(context); naps++) {
        /* Opening the directory makes NFS ask the server whether it has changed. */
        DIR *listing = opendir(directory);
        if (listing)
            closedir(listing);
        if (naps)
            usleep(NAP_MICROSECONDS);
    }
}

static bool exists(const void *path)
{
    return path_exists(path);
}

void await_file(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    await_condition(directory, exists, path);
    free(path);
}
