/* What staging and packing share: moving entries from one libarchive handle to another. */
#ifndef COMMON_ARCHIVE_TRANSFER_H
#define COMMON_ARCHIVE_TRANSFER_H

#include "common/archive.h"
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

enum { ARCHIVE_BLOCK_BYTES = 1 << 16 };

struct archive_suffix {
    const char *text;
    int filter;
};

struct archive_transfer {
    struct archive *from, *to; /* `to` is null when only checking */
    uint64_t bytes, limit_bytes;
};

/* Null for a name that is not an archive's. */
const struct archive_suffix *archive_find_suffix(const char *path);
/* Reports the handle's last error, and returns false. */
bool archive_fail(struct archive *archive, enum error_kind kind, struct error *err);
/* libarchive converts names to the locale's encoding, and loses them when that is ASCII. */
locale_t archive_enter_utf8(void);
void archive_leave_utf8(locale_t before);

struct archive *archive_create_disk_reader(bool follow_links);
const char *archive_without_prefix(const char *path, size_t prefix_bytes);
/* The entry whose header has just been read. */
bool archive_copy_entry(struct archive_transfer *transfer, struct archive_entry *entry, struct error *err);

#endif
