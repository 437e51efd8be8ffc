#include "common/file.h"
#include "common/alloc.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(const char *directory, const char *name)
{
    size_t length = strlen(directory);
    if (name[0] == '/' || length == 0)
        return xstrdup(name);
    return xformat("%s%s%s", directory, directory[length - 1] == '/' ? "" : "/", name);
}

char *path_directory(const char *path)
{
    char *copy = xstrdup(path), *directory = xstrdup(dirname(copy));
    free(copy);
    return directory;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_has(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    bool found = path_exists(path);
    free(path);
    return found;
}

int path_compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

char *file_read(const char *path, size_t limit_bytes, size_t *bytes, struct error *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_format(err, ERROR_INPUT, errno, "cannot read %s", path);
        return NULL;
    }
    size_t used = 0, capacity = 8192;
    char *data = xmalloc(capacity);
    ssize_t got;
    while ((got = read(descriptor, data + used, capacity - used - 1)) != 0 && used <= limit_bytes) {
        if (got < 0 && errno != EINTR)
            break;
        used += got > 0 ? (size_t)got : 0;
        if (used + 1 == capacity)
            data = xrealloc(data, capacity *= 2);
    }
    int number = errno;
    close(descriptor);
    if (got < 0 || used > limit_bytes) {
        if (got < 0)
            error_format(err, ERROR_INPUT, number, "cannot read %s", path);
        else
            error_format(err, ERROR_INPUT, 0, "%s is larger than the limit of %zu bytes", path, limit_bytes);
        free(data);
        return NULL;
    }
    data[used] = '\0';
    if (bytes)
        *bytes = used;
    return data;
}

char *file_temporary_name(const char *path)
{
    char host[64] = ""; /* process numbers repeat across the hosts that share a file system */
    gethostname(host, sizeof host - 1);
    return xformat("%s.%s-%ld.tmp", path, host, (long)getpid());
}

bool file_is_temporary(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && !strcmp(suffix, ".tmp");
}

bool file_write_all(int descriptor, const void *data, size_t bytes, const char *path, struct error *err)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t wrote = write(descriptor, (const char *)data + done, bytes - done);
        if (wrote < 0 && errno != EINTR)
            return error_system(err, ERROR_IO, errno, "cannot write %s", path);
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

bool file_read_at(int descriptor, void *data, size_t bytes, uint64_t offset, const char *path, struct error *err)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(descriptor, (char *)data + done, bytes - done, (off_t)(offset + done));
        if (got == 0)
            return error_damaged(err, "%s is damaged: it ends too early", path);
        if (got < 0 && errno != EINTR)
            return error_system(err, ERROR_IO, errno, "cannot read %s", path);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool file_commit(const char *temporary, const char *path, struct error *err)
{
    int descriptor = open(temporary, O_RDONLY | O_CLOEXEC);
    bool done = descriptor >= 0 && fsync(descriptor) == 0 && rename(temporary, path) == 0;
    int number = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (done)
        return true;
    unlink(temporary);
    return error_system(err, ERROR_IO, number, "cannot write %s", path);
}

bool file_write(const char *path, const void *data, size_t bytes, struct error *err)
{
    char *temporary = file_temporary_name(path);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool done = descriptor >= 0 ? file_write_all(descriptor, data, bytes, path, err)
                                : error_system(err, ERROR_IO, errno, "cannot write %s", path);
    if (descriptor >= 0 && close(descriptor) != 0 && done)
        done = error_system(err, ERROR_IO, errno, "cannot write %s", path);
    if (done)
        done = file_commit(temporary, path, err);
    else
        unlink(temporary);
    free(temporary);
    return done;
}

bool file_make_directories(const char *path, struct error *err)
{
    int number = mkdir(path, 0777) == 0 ? 0 : errno;
    const char *slash = strrchr(path, '/');
    if (number == ENOENT && slash && strcmp(slash, "/..") != 0) {
        char *parent = path_directory(path);
        bool made = file_make_directories(parent, err);
        free(parent);
        if (!made)
            return false;
        number = mkdir(path, 0777) == 0 ? 0 : errno;
    }
    struct stat status;
    if (number == 0 || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return true;
    return error_system(err, ERROR_IO, number, "cannot create the directory %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

/* Another process may be adding to the tree, so one pass may not be enough. */
bool file_remove_tree(const char *path, struct error *err)
{
    enum { MOST_PASSES = 100 };
    struct stat status;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT && errno != ENOTEMPTY)
            break;
        if (lstat(path, &status) != 0)
            return true;
        errno = ENOTEMPTY;
    }
    return error_system(err, ERROR_IO, errno, "cannot remove %s", path);
}

char *file_make_temporary_directory(struct error *err)
{
    const char *parent = getenv("TMPDIR");
    char *path = path_join(parent && parent[0] ? parent : "/tmp", "microflow-XXXXXX");
    if (mkdtemp(path))
        return path;
    error_format(err, ERROR_IO, errno, "cannot create %s", path);
    free(path);
    return NULL;
}
