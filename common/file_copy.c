#include "common/file_copy.h"
#include "common/file.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_copy_out(const char *path, int descriptor, const char *name, struct error *err)
{
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return error_system(err, ERROR_INPUT, errno, "cannot read %s", path);
    char buffer[1 << 16];
    bool ok = true;
    for (ssize_t bytes; ok && (bytes = read(from, buffer, sizeof buffer));)
        ok = bytes > 0 ? file_write_all(descriptor, buffer, (size_t)bytes, name, err)
                       : errno == EINTR || error_system(err, ERROR_IO, errno, "cannot read %s", path);
    close(from);
    return ok;
}

bool file_copy(const char *from, const char *to, struct error *err)
{
    char *parent = path_directory(to);
    bool made = file_make_directories(parent, err);
    free(parent);
    if (!made)
        return false;
    if (unlink(to) != 0 && errno != ENOENT)
        return error_system(err, ERROR_IO, errno, "cannot replace %s", to);
    int descriptor = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, access(from, X_OK) == 0 ? 0777 : 0666);
    if (descriptor < 0)
        return error_system(err, ERROR_IO, errno, "cannot create %s", to);
    bool ok = file_copy_out(from, descriptor, to, err);
    return close(descriptor) == 0 ? ok : ok && error_system(err, ERROR_IO, errno, "writing %s", to);
}

bool path_is_readable_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, R_OK) == 0;
}

bool file_read_start(const char *path, void *data, size_t bytes)
{
    int file = path_is_readable_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool whole = file >= 0 && read(file, data, bytes) == (ssize_t)bytes;
    if (file >= 0)
        close(file);
    return whole;
}

bool path_stays_below(const char *path)
{
    if (*path == '/')
        return false;
    for (size_t length; *path; path += length + (path[length] != 0))
        if ((length = strcspn(path, "/")) == 2 && !strncmp(path, "..", 2))
            return false;
    return true;
}
