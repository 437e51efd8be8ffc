#include "common/archive_transfer.h"
#include "common/alloc.h"
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <string.h>

static const struct archive_suffix suffixes[] = {
    {".zip", ARCHIVE_FILTER_NONE},      {".tar", ARCHIVE_FILTER_NONE},   {".tar.gz", ARCHIVE_FILTER_GZIP},
    {".tgz", ARCHIVE_FILTER_GZIP},      {".tar.xz", ARCHIVE_FILTER_XZ},  {".txz", ARCHIVE_FILTER_XZ},
    {".tar.bz2", ARCHIVE_FILTER_BZIP2}, {".tbz2", ARCHIVE_FILTER_BZIP2}, {".tar.zst", ARCHIVE_FILTER_ZSTD},
    {".tzst", ARCHIVE_FILTER_ZSTD},
};

const struct archive_suffix *archive_find_suffix(const char *path)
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
    return archive_find_suffix(path);
}

bool archive_fail(struct archive *archive, enum error_kind kind, struct error *err)
{
    const char *text = archive_error_string(archive);
    int number = archive_errno(archive);
    return error_system(err, kind, number > 0 && number != EILSEQ && number != EINVAL ? number : 0, "%s",
                        text ? text : "the archive is damaged");
}

locale_t archive_enter_utf8(void)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return utf8 ? uselocale(utf8) : (locale_t)0;
}

void archive_leave_utf8(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

bool archive_copy_entry(struct archive_transfer *transfer, struct archive_entry *entry, struct error *err)
{
    if (transfer->to && archive_write_header(transfer->to, entry) < ARCHIVE_WARN)
        return archive_fail(transfer->to, ERROR_IO, err);
    char block[ARCHIVE_BLOCK_BYTES];
    for (la_ssize_t got;
         archive_entry_filetype(entry) == AE_IFREG && (got = archive_read_data(transfer->from, block, sizeof block));) {
        if (got < 0)
            return archive_fail(transfer->from, ERROR_INPUT, err);
        if ((transfer->bytes += (uint64_t)got) > transfer->limit_bytes)
            return error_set(err, "the unpacked size passes the limit of %" PRIu64 " bytes", transfer->limit_bytes);
        if (transfer->to && archive_write_data(transfer->to, block, (size_t)got) < 0)
            return archive_fail(transfer->to, ERROR_IO, err);
    }
    return !transfer->to || archive_write_finish_entry(transfer->to) >= ARCHIVE_WARN ||
           archive_fail(transfer->to, ERROR_IO, err);
}

const char *archive_without_prefix(const char *path, size_t prefix_bytes)
{
    return prefix_bytes ? path + prefix_bytes + strspn(path + prefix_bytes, "/") : path;
}

struct archive *archive_create_disk_reader(bool follow_links)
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
