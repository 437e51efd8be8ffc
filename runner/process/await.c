#include "runner/process/await.h"
#include "common/file.h"
#include "runner/process/host.h"
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

enum { AWAIT_NAPS = AWAIT_SECONDS * 1000000 / AWAIT_NAP_MICROSECONDS };

static bool look(const char *directory, bool (*holds)(const void *context), const void *context)
{
    if (holds(context))
        return true;
    /* Opening the directory makes NFS ask the server whether it has changed. */
    DIR *listing = opendir(directory);
    if (listing)
        closedir(listing);
    return holds(context);
}

void await_condition(const char *directory, bool (*holds)(const void *context), const void *context)
{
    for (int naps = 0; naps < AWAIT_NAPS && !look(directory, holds, context) && !host_stop_requested(); naps++)
        usleep(AWAIT_NAP_MICROSECONDS);
}

static bool exists(const void *path)
{
    return path_exists(path);
}

bool await_has_arrived(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    bool arrived = look(directory, exists, path);
    free(path);
    return arrived;
}

void await_file(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    await_condition(directory, exists, path);
    free(path);
}
