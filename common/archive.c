#include "common/archive.h"
#include "common/alloc.h"
#include "common/file.h"
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16 };

static const struct suffix {
    const char *text;
    int filter;
} suffixes[] = {
    {".zip", ARCHIVE_FILTER_NONE},      {".tar", ARCHIVE_FILTER_NONE},   {".tar.gz", ARCHIVE_FILTER_GZIP},
    {".tgz", ARCHIVE_FILTER_GZIP},      {".tar.xz", ARCHIVE_FILTER_XZ},  {".txz", ARCHIVE_FILTER_XZ},
    {".tar.bz2", ARCHIVE_FILTER_BZIP2}, {".tbz2", ARCHIVE_FILTER_BZIP2}, {".tar.zst", ARCHIVE_FILTER_ZSTD},
    {".tzst", ARCHIVE_FILTER_ZSTD},
};

struct transfer {
    struct archive *from, *to; /* `to` is null when only checking */
    uint64_t bytes, limit_bytes;
};

static const struct suffix *find_suffix(const char *path)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (length >= strlen(suffixes[i].text) &&
            !strcasecmp(path + length - strlen(suffixes[i].text), suffixes[i].text))
            return &suffixes[i];
    return NULL;
}

bool archive_has_suffix(const char *path)
{
    return find_suffix(path);
}

static bool fail(struct archive *archive, enum error_kind kind, struct error *err)
{
    const char *text = archive_error_string(archive);
    int number = archive_errno(archive);
    return error_system(err, kind, number > 0 && number != EILSEQ && number != EINVAL ? number : 0, "%s",
                        text ? text : "the archive is damaged");
}

/* libarchive converts names to the locale's encoding, and loses them when that is ASCII. */
static locale_t enter_utf8(void)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return utf8 ? uselocale(utf8) : (locale_t)0;
}

static void leave_utf8(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

static bool copy_entry(struct transfer *transfer, struct archive_entry *entry, struct error *err)
{
    if (transfer->to && archive_write_header(transfer->to, entry) < ARCHIVE_WARN)
        return fail(transfer->to, ERROR_IO, err);
    char block[BLOCK_BYTES];
    for (la_ssize_t got;
         archive_entry_filetype(entry) == AE_IFREG && (got = archive_read_data(transfer->from, block, sizeof block));) {
        if (got < 0)
            return fail(transfer->from, ERROR_INPUT, err);
        if ((transfer->bytes += (uint64_t)got) > transfer->limit_bytes)
            return error_set(err, "the unpacked size passes the limit of %" PRIu64 " bytes", transfer->limit_bytes);
        if (transfer->to && archive_write_data(transfer->to, block, (size_t)got) < 0)
            return fail(transfer->to, ERROR_IO, err);
    }
    return !transfer->to || archive_write_finish_entry(transfer->to) >= ARCHIVE_WARN ||
           fail(transfer->to, ERROR_IO, err);
}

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

/* Moves the entry under `root`, with permissions that do not depend on where it came from. */
static bool place_entry(struct archive_entry *entry, const char *name, const char *root, struct error *err)
{
    struct stat status;
    char *path = path_join(root, name);
    char *hard = archive_entry_hardlink(entry) ? path_join(root, archive_entry_hardlink(entry)) : NULL;
    /* A second name for a symbolic link, in another folder, would lead somewhere else. */
    bool ok = !hard || (lstat(hard, &status) == 0 && S_ISREG(status.st_mode)) ||
              error_set(err, "it is a hard link to something that is not a file");
    archive_entry_copy_pathname(entry, path);
    if (hard)
        archive_entry_copy_hardlink(entry, hard);
    archive_entry_set_perm(entry, archive_entry_filetype(entry) == AE_IFDIR ? 0755 : 0644);
    free(path);
    free(hard);
    return ok;
}

static const char *without_prefix(const char *path, size_t prefix_bytes)
{
    return prefix_bytes ? path + prefix_bytes + strspn(path + prefix_bytes, "/") : path;
}

static bool stage_entries(struct transfer *transfer, bool from_disk, size_t prefix_bytes, const char *root,
                          struct error *err)
{
    struct archive_entry *entry;
    for (int count = 0, status; (status = archive_read_next_header(transfer->from, &entry)) != ARCHIVE_EOF; count++) {
        if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY || !archive_entry_pathname(entry))
            return fail(transfer->from, ERROR_INPUT, err);
        if (count == ARCHIVE_LIMIT_ENTRIES)
            return error_set(err, "more entries than the limit of %d", ARCHIVE_LIMIT_ENTRIES);
        char *name = xstrdup(without_prefix(archive_entry_pathname(entry), prefix_bytes));
        if (from_disk && archive_read_disk_can_descend(transfer->from))
            archive_read_disk_descend(transfer->from);
        bool ok = path_depth(name) == 0 ||
                  (check_entry(entry, name, err) && (!root || place_entry(entry, name, root, err)) &&
                   copy_entry(transfer, entry, err)) ||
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
    char block[BLOCK_BYTES];
    gzFile file = gzopen(path, "rbe");
    int got = 0;
    uint64_t headers = (uint64_t)ARCHIVE_LIMIT_ENTRIES * 2048;
    for (uint64_t bytes = 0; file && (got = gzread(file, block, sizeof block)) > 0; bytes += (uint64_t)got)
        if (bytes > headers && bytes - headers > limit_bytes)
            break;
    return (file && gzclose(file) == Z_OK && got == 0) || error_set(err, "its gzip checksum or length is wrong");
}

static struct archive *create_disk_reader(bool follow_links)
{
    struct archive *reader = archive_read_disk_new();
    archive_read_disk_set_behavior(reader, ARCHIVE_READDISK_NO_XATTR | ARCHIVE_READDISK_NO_ACL |
                                               ARCHIVE_READDISK_NO_FFLAGS | ARCHIVE_READDISK_NO_SPARSE);
    if (follow_links)
        archive_read_disk_set_symlink_logical(reader);
    else
        archive_read_disk_set_symlink_hybrid(reader);
    return reader;
}

static bool stage(struct transfer *transfer, const char *path, bool is_directory, const char *root, struct error *err)
{
    if (is_directory || !archive_has_suffix(path)) {
        const char *slash = strrchr(path, '/');
        size_t prefix_bytes = is_directory ? strlen(path) : slash ? (size_t)(slash + 1 - path) : 0;
        transfer->from = create_disk_reader(true);
        if (archive_read_disk_open(transfer->from, path) != ARCHIVE_OK)
            return fail(transfer->from, ERROR_INPUT, err);
        return stage_entries(transfer, true, prefix_bytes, root, err);
    }
    transfer->from = archive_read_new();
    archive_read_support_filter_gzip(transfer->from);
    archive_read_support_filter_xz(transfer->from);
    archive_read_support_filter_bzip2(transfer->from);
    archive_read_support_filter_zstd(transfer->from);
    archive_read_support_format_tar(transfer->from);
    archive_read_support_format_zip(transfer->from);
    if (archive_read_open_filename(transfer->from, path, BLOCK_BYTES) != ARCHIVE_OK)
        return fail(transfer->from, ERROR_INPUT, err);
    bool gzip = archive_filter_code(transfer->from, 0) == ARCHIVE_FILTER_GZIP;
    return stage_entries(transfer, false, 0, root, err) && (!gzip || check_gzip(path, transfer->limit_bytes, err));
}

bool archive_stage(const char *path, const char *directory, uint64_t limit_bytes, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_system(err, ERROR_INPUT, errno, "cannot read %s", path);
    /* The writer refuses every link and ".." in a path, also those of the directory itself. */
    char *root = directory ? realpath(directory, NULL) : NULL;
    if (directory && !root)
        return error_system(err, ERROR_IO, errno, "cannot write to %s", directory);
    char *source = root && S_ISDIR(status.st_mode) ? realpath(path, NULL) : NULL;
    bool nested = source && !strncmp(root, source, strlen(source)) && strchr("/", root[strlen(source)]);
    struct transfer transfer = {.to = root ? archive_write_disk_new() : NULL, .limit_bytes = limit_bytes};
    if (root)
        archive_write_disk_set_options(transfer.to, ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT);
    locale_t before = enter_utf8();
    bool ok = (!nested || error_set(err, "the run's own directory is inside it")) &&
              stage(&transfer, path, S_ISDIR(status.st_mode), root, err);
    archive_read_free(transfer.from);
    archive_write_free(transfer.to);
    leave_utf8(before);
    free(source);
    free(root);
    return ok || error_wrap(err, "%s", path);
}

static bool pack_entries(struct transfer *transfer, const char *directory, const char *top,
                         bool (*keep)(const char *relative, void *context), void *context, struct error *err)
{
    struct archive_entry *entry;
    if (archive_read_disk_open(transfer->from, directory) != ARCHIVE_OK)
        return fail(transfer->from, ERROR_IO, err);
    for (int status; (status = archive_read_next_header(transfer->from, &entry)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN)
            return fail(transfer->from, ERROR_IO, err);
        const char *relative = without_prefix(archive_entry_pathname(entry), strlen(directory));
        if (*relative && !keep(relative, context))
            continue;
        if (archive_read_disk_can_descend(transfer->from))
            archive_read_disk_descend(transfer->from);
        char *name = path_join(top, relative);
        archive_entry_copy_pathname(entry, name);
        free(name);
        if (!copy_entry(transfer, entry, err))
            return false;
    }
    return archive_write_close(transfer->to) == ARCHIVE_OK || fail(transfer->to, ERROR_IO, err);
}

bool archive_pack(const char *directory, const char *top, const char *path,
                  bool (*keep)(const char *relative, void *context), void *context, struct error *err)
{
    const struct suffix *suffix = find_suffix(path);
    if (!suffix)
        return error_set(err, "%s: end the name in .tar, .tar.gz, .tar.xz, .tar.bz2, .tar.zst or .zip", path);
    locale_t before = enter_utf8();
    struct transfer transfer = {create_disk_reader(false), archive_write_new(), .limit_bytes = UINT64_MAX};
    bool zip = !strcmp(suffix->text, ".zip");
    char *temporary = file_temporary_name(path);
    bool ok = (archive_write_set_format(transfer.to, zip ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_TAR_PAX_RESTRICTED) ==
                   ARCHIVE_OK &&
               archive_write_add_filter(transfer.to, suffix->filter) == ARCHIVE_OK &&
               archive_write_open_filename(transfer.to, temporary) == ARCHIVE_OK) ||
              fail(transfer.to, ERROR_IO, err);
    ok = (ok && pack_entries(&transfer, directory, top, keep, context, err)) || error_wrap(err, "writing %s", path);
    archive_read_free(transfer.from);
    archive_write_free(transfer.to);
    leave_utf8(before);
    ok = ok && file_commit(temporary, path, err);
    if (!ok)
        unlink(temporary);
    free(temporary);
    return ok;
}
