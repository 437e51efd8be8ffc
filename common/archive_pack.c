/* Writing a directory to an archive. */
#include "common/archive_transfer.h"
#include "common/file.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool pack_entries(struct archive_transfer *transfer, const char *directory, const char *top,
                         bool (*keep)(const char *relative, void *context), void *context, struct error *err)
{
    struct archive_entry *entry;
    if (archive_read_disk_open(transfer->from, directory) != ARCHIVE_OK)
        return archive_fail(transfer->from, ERROR_IO, err);
    for (int status; (status = archive_read_next_header(transfer->from, &entry)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN)
            return archive_fail(transfer->from, ERROR_IO, err);
        const char *relative = archive_without_prefix(archive_entry_pathname(entry), strlen(directory));
        if (*relative && !keep(relative, context))
            continue;
        if (archive_read_disk_can_descend(transfer->from))
            archive_read_disk_descend(transfer->from);
        char *name = path_join(top, relative);
        archive_entry_copy_pathname(entry, name);
        free(name);
        if (!archive_copy_entry(transfer, entry, err))
            return false;
    }
    return archive_write_close(transfer->to) == ARCHIVE_OK || archive_fail(transfer->to, ERROR_IO, err);
}

bool archive_pack(const char *directory, const char *top, const char *path,
                  bool (*keep)(const char *relative, void *context), void *context, struct error *err)
{
    const struct archive_suffix *suffix = archive_find_suffix(path);
    if (!suffix)
        return error_set(err, "%s: end the name in .tar, .tar.gz, .tar.xz, .tar.bz2, .tar.zst or .zip", path);
    locale_t before = archive_enter_utf8();
    struct archive_transfer transfer = {archive_create_disk_reader(false), archive_write_new(),
                                        .limit_bytes = UINT64_MAX};
    bool zip = !strcmp(suffix->text, ".zip");
    char *temporary = file_temporary_name(path);
    bool ok = (archive_write_set_format(transfer.to, zip ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_TAR_PAX_RESTRICTED) ==
                   ARCHIVE_OK &&
               archive_write_add_filter(transfer.to, suffix->filter) == ARCHIVE_OK &&
               archive_write_open_filename(transfer.to, temporary) == ARCHIVE_OK) ||
              archive_fail(transfer.to, ERROR_IO, err);
    ok = (ok && pack_entries(&transfer, directory, top, keep, context, err)) || error_wrap(err, "writing %s", path);
    archive_read_free(transfer.from);
    archive_write_free(transfer.to);
    archive_leave_utf8(before);
    ok = ok && file_commit(temporary, path, err);
    if (!ok)
        unlink(temporary);
    free(temporary);
    return ok;
}
