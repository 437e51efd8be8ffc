/* Unpacking input files into a run's directory, which no entry may leave. */
#include "common/alloc.h"
#include "common/archive_transfer.h"
#include "common/file.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* The number of names in a path, or -1 if it is absolute or has "..". */
static int path_depth(const char *path)
{
    int depth = 0;
    if (*path == '/')
        return -1;
    for (size_t length; (length = strcspn(path, "/")); path += length + strspn(path + length, "/")) {
        if (length == 2 && !strncmp(path, "..", 2))
            return -1;
        depth += length > 1 || *path != '.';
    }
    return depth;
}

/* A link may climb only at its start, through the real folders above it: after a name, ".." could follow a link. */
static bool link_stays_inside(const char *name, const char *target)
{
    int above = path_depth(name) - 1;
    for (; !strncmp(target, "../", 3); target += 3)
        above--;
    return above >= 0 && path_depth(target) >= 0;
}

static bool check_entry(struct archive_entry *entry, const char *name, struct error *err)
{
    const char *hard = archive_entry_hardlink(entry), *soft = archive_entry_symlink(entry);
    mode_t type = archive_entry_filetype(entry);
    if (path_depth(name) < 0)
        return error_set(err, "it would land outside the run's directory");
    if ((hard && path_depth(hard) < 0) || (type == AE_IFLNK && (!soft || !link_stays_inside(name, soft))))
        return error_set(err, "it is a link that leads outside the run's directory");
    return hard || type == AE_IFREG || type == AE_IFDIR || type == AE_IFLNK ||
           error_set(err, "it is not a file, a folder or a link");
}

/* Gives the entry its name, and permissions that do not depend on where it came from. */
static bool place_entry(struct archive_entry *entry, const char *name, struct error *err)
{
    struct stat status;
    const char *hard = archive_entry_hardlink(entry);
    /* A second name for a symbolic link, in another folder, would lead somewhere else. */
    if (hard && (lstat(hard, &status) != 0 || !S_ISREG(status.st_mode)))
        return error_set(err, "it is a hard link to something that is not a file");
    archive_entry_copy_pathname(entry, name);
    archive_entry_set_perm(entry, archive_entry_filetype(entry) == AE_IFDIR ? 0755 : 0644);
    return true;
}

static bool stage_entries(struct archive_transfer *transfer, bool from_disk, size_t prefix_bytes, struct error *err)
{
    struct archive_entry *entry;
    for (int count = 0, status; (status = archive_read_next_header(transfer->from, &entry)) != ARCHIVE_EOF; count++) {
        if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY || !archive_entry_pathname(entry))
            return archive_fail(transfer->from, ERROR_INPUT, err);
        if (count == ARCHIVE_LIMIT_ENTRIES)
            return error_set(err, "more entries than the limit of %d", ARCHIVE_LIMIT_ENTRIES);
        char *name = xstrdup(archive_without_prefix(archive_entry_pathname(entry), prefix_bytes));
        if (from_disk && archive_read_disk_can_descend(transfer->from))
            archive_read_disk_descend(transfer->from);
        bool ok = path_depth(name) == 0 ||
                  (check_entry(entry, name, err) && (!transfer->to || place_entry(entry, name, err)) &&
                   archive_copy_entry(transfer, entry, err)) ||
                  error_wrap(err, "entry '%s'", name);
        free(name);
        if (!ok)
            return false;
    }
    return true;
}

/* libarchive does not compare a gzip stream with its checksum. */
static bool check_gzip(const char *path, uint64_t limit_bytes, struct error *err)
{
    char block[ARCHIVE_BLOCK_BYTES];
    gzFile file = gzopen(path, "rbe");
    int got = 0;
    uint64_t headers = (uint64_t)ARCHIVE_LIMIT_ENTRIES * 2048;
    for (uint64_t bytes = 0; file && (got = gzread(file, block, sizeof block)) > 0; bytes += (uint64_t)got)
        if (bytes > headers && bytes - headers > limit_bytes)
            break;
    return (file && gzclose(file) == Z_OK && got == 0) || error_set(err, "its gzip checksum or length is wrong");
}

static bool read_entries(struct archive_transfer *transfer, const char *path, bool is_directory, struct error *err)
{
    if (is_directory || !archive_has_suffix(path)) {
        const char *slash = strrchr(path, '/');
        size_t prefix_bytes = is_directory ? strlen(path) : slash ? (size_t)(slash + 1 - path) : 0;
        transfer->from = archive_create_disk_reader(true);
        if (archive_read_disk_open(transfer->from, path) != ARCHIVE_OK)
            return archive_fail(transfer->from, ERROR_INPUT, err);
        return stage_entries(transfer, true, prefix_bytes, err);
    }
    transfer->from = archive_read_new();
    archive_read_support_filter_gzip(transfer->from);
    archive_read_support_filter_xz(transfer->from);
    archive_read_support_filter_bzip2(transfer->from);
    archive_read_support_filter_zstd(transfer->from);
    archive_read_support_format_tar(transfer->from);
    archive_read_support_format_zip(transfer->from);
    if (archive_read_open_filename(transfer->from, path, ARCHIVE_BLOCK_BYTES) != ARCHIVE_OK)
        return archive_fail(transfer->from, ERROR_INPUT, err);
    bool gzip = archive_filter_code(transfer->from, 0) == ARCHIVE_FILTER_GZIP;
    return stage_entries(transfer, false, 0, err) && (!gzip || check_gzip(path, transfer->limit_bytes, err));
}

static bool transfer_all(struct archive_transfer *transfer, const char *path, struct error *err)
{
    struct stat status;
    locale_t before = archive_enter_utf8();
    bool ok = read_entries(transfer, path, stat(path, &status) == 0 && S_ISDIR(status.st_mode), err);
    archive_read_free(transfer->from);
    archive_write_free(transfer->to);
    archive_leave_utf8(before);
    return ok;
}

static bool check_exists(const char *path, struct error *err)
{
    return path_exists(path) || error_system(err, ERROR_INPUT, errno, "cannot read %s", path);
}

bool archive_measure(const char *path, uint64_t limit_bytes, uint64_t *bytes, struct error *err)
{
    struct archive_transfer transfer = {.limit_bytes = limit_bytes};
    bool ok = check_exists(path, err) && (transfer_all(&transfer, path, err) || error_wrap(err, "%s", path));
    *bytes = transfer.bytes;
    return ok;
}

static bool check_apart(const char *path, const char *directory, struct error *err)
{
    char *source = realpath(path, NULL), *root = realpath(directory, NULL);
    bool nested = source && root && !strncmp(root, source, strlen(source)) && strchr("/", root[strlen(source)]);
    free(source);
    free(root);
    return !nested || error_set(err, "the run's own directory is inside it");
}

/* The writer refuses every link and ".." in a path, also those of the directory itself, so it works from inside. */
static bool stage_inside(const char *absolute, const char *directory, uint64_t limit_bytes, struct error *err)
{
    int former = open(".", O_PATH | O_CLOEXEC);
    bool ok =
        (former >= 0 && chdir(directory) == 0) || error_system(err, ERROR_IO, errno, "cannot write to %s", directory);
    if (ok) {
        struct archive_transfer transfer = {.to = archive_write_disk_new(), .limit_bytes = limit_bytes};
        archive_write_disk_set_options(transfer.to, ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT);
        ok = transfer_all(&transfer, absolute, err);
        if (fchdir(former) != 0)
            ok = error_system(err, ERROR_IO, errno, "cannot return from %s", directory);
    }
    if (former >= 0)
        close(former);
    return ok;
}

bool archive_stage(const char *path, const char *directory, uint64_t limit_bytes, struct error *err)
{
    if (!directory)
        return archive_measure(path, limit_bytes, &(uint64_t){0}, err);
    if (!check_exists(path, err))
        return false;
    char *current = getcwd(NULL, 0), *absolute = path_join(current ? current : "", path);
    bool ok = check_apart(path, directory, err) && stage_inside(absolute, directory, limit_bytes, err);
    free(absolute);
    free(current);
    return ok || error_wrap(err, "%s", path);
}
