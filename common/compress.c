#include "common/compress.h"
#include "common/alloc.h"
#include "common/file.h"
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct compressor {
    struct archive *archive;
    char *path, *temporary; /* the second is null for a file that is written in place */
    int descriptor;
};

/* xz's default level is many times slower. Without its date, a gzip file depends on its contents alone. */
static const struct {
    const char *suffix;
    int filter;
    const char *options;
} formats[] = {
    {".xz", ARCHIVE_FILTER_XZ, "compression-level=1"},
    {".gz", ARCHIVE_FILTER_GZIP, "!timestamp"},
    {".bz2", ARCHIVE_FILTER_BZIP2, ""},
    {".zst", ARCHIVE_FILTER_ZSTD, ""},
};

static bool fail(const struct compressor *compressor, struct error *err)
{
    int number = archive_errno(compressor->archive);
    return error_system(err, ERROR_IO, number > 0 ? number : EIO, "cannot write %s", compressor->path);
}

static bool choose_filter(struct archive *archive, const char *path)
{
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(formats); i++)
        if (strcmp(suffix, formats[i].suffix) == 0)
            return archive_write_add_filter(archive, formats[i].filter) == ARCHIVE_OK &&
                   archive_write_set_options(archive, formats[i].options) == ARCHIVE_OK;
    return true;
}

/* To libarchive, a bare stream is the one entry of a "raw" archive, with no padding after it. */
static bool start(struct compressor *compressor, struct error *err)
{
    struct archive *archive = compressor->archive;
    struct archive_entry *entry = archive_entry_new();
    if (!archive || !entry)
        alloc_fail();
    archive_entry_set_filetype(entry, AE_IFREG);
    bool ok = archive_write_set_format_raw(archive) == ARCHIVE_OK && choose_filter(archive, compressor->path) &&
              archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
              archive_write_open_fd(archive, compressor->descriptor) == ARCHIVE_OK &&
              archive_write_header(archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return ok || fail(compressor, err);
}

struct compressor *compressor_create(const char *path, struct error *err)
{
    struct stat status;
    char *temporary = stat(path, &status) == 0 && !S_ISREG(status.st_mode) ? NULL : file_temporary_name(path);
    int descriptor = open(temporary ? temporary : path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        error_format(err, ERROR_INPUT, errno, "cannot write %s", path);
        free(temporary);
        return NULL;
    }
    struct compressor *compressor = xmalloc(sizeof *compressor);
    *compressor = (struct compressor){archive_write_new(), xstrdup(path), temporary, descriptor};
    if (start(compressor, err))
        return compressor;
    compressor_destroy(compressor);
    return NULL;
}

bool compressor_write(struct compressor *compressor, const void *data, size_t bytes, struct error *err)
{
    return !bytes || archive_write_data(compressor->archive, data, bytes) >= 0 || fail(compressor, err);
}

bool compressor_finish(struct compressor *compressor, struct error *err)
{
    if (archive_write_close(compressor->archive) != ARCHIVE_OK)
        return fail(compressor, err);
    return !compressor->temporary || file_commit(compressor->temporary, compressor->path, err);
}

void compressor_destroy(struct compressor *compressor)
{
    if (!compressor)
        return;
    archive_write_free(compressor->archive);
    close(compressor->descriptor);
    if (compressor->temporary)
        remove(compressor->temporary);
    free(compressor->temporary);
    free(compressor->path);
    free(compressor);
}
