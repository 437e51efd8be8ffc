#include "compiler/mfir/manifest.h"
#include "common/alloc.h"
#include "common/checksum.h"
#include "common/file.h"
#include "common/number.h"
#include "compiler/mfir/layout.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t checksum_pieces(const char *data, size_t bytes)
{
    uint64_t checksum = 0;
    for (size_t at = 0; at < bytes; at += CHECKSUM_PIECE_BYTES)
        checksum = checksum_bytes(data + at, min_u64(bytes - at, CHECKSUM_PIECE_BYTES), checksum);
    return checksum;
}

json_t *manifest_file_entry(const char *name, const void *data, size_t bytes)
{
    return json_pack("{ss* sI so}", "file", name, "bytes", (json_int_t)bytes, "checksum",
                     json_sprintf("%016" PRIx64, checksum_pieces(data, bytes)));
}

bool manifest_entry_has_checksum(const json_t *entry, uint64_t checksum)
{
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, checksum);
    return !strcmp(text, json_get_text(entry, "checksum", ""));
}

bool manifest_entry_matches(const json_t *entry, const void *data, size_t bytes)
{
    return json_get_integer(entry, "bytes", -1) == (int64_t)bytes &&
           manifest_entry_has_checksum(entry, checksum_pieces(data, bytes));
}

/* Of the contents and not of the text, so that a change of line ends or indentation does no harm. */
static uint64_t own_checksum(const json_t *manifest)
{
    json_t *rest = json_copy((json_t *)manifest);
    json_object_del(rest, "checksum");
    char *text = json_dumps(rest, JSON_COMPACT | JSON_SORT_KEYS);
    if (!text)
        alloc_fail();
    uint64_t checksum = checksum_bytes(text, strlen(text), 0);
    free(text);
    json_decref(rest);
    return checksum;
}

bool manifest_write(const char *mfir_directory, json_t *manifest, struct error *err)
{
    char *path = path_join(mfir_directory, MFIR_MANIFEST);
    json_object_set_new(manifest, "checksum", json_sprintf("%016" PRIx64, own_checksum(manifest)));
    bool ok = json_write_file(path, manifest, err);
    free(path);
    return ok;
}

static bool check_manifest(const json_t *manifest, const char *path, struct error *err)
{
    int64_t version = json_get_integer(manifest, "version", 0);
    if (version > MFIR_VERSION)
        return error_damaged(err, "%s has format version %" PRId64 "; this release reads up to %d", path, version,
                             MFIR_VERSION);
    return (version >= 1 && manifest_entry_has_checksum(manifest, own_checksum(manifest))) ||
           error_damaged(err, "%s is damaged: it fails its checksum", path);
}

json_t *manifest_read(const char *mfir_directory, struct error *err)
{
    char *path = path_join(mfir_directory, MFIR_MANIFEST);
    json_t *manifest = json_read_file(path, err);
    if (!manifest || !check_manifest(manifest, path, err)) {
        err->kind = ERROR_DAMAGED;
        json_decref(manifest);
        manifest = NULL;
    }
    free(path);
    return manifest;
}
