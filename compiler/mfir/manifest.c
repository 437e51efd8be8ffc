#include "compiler/mfir/manifest.h"
#include "common/alloc.h"
#include "common/checksum.h"
#include "common/file.h"
#include "compiler/mfir/layout.h"
#include "tracer/digest.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

/* Writing rounds a real number, so the checksum is of what a reader will get. */
bool manifest_write(const char *mfir_directory, const json_t *manifest, struct error *err)
{
    char *path = path_join(mfir_directory, MFIR_MANIFEST), *text = json_dumps(manifest, JSON_FILE_STYLE);
    if (!text)
        alloc_fail();
    json_t *rounded = json_parse_text(text, strlen(text), path, err);
    if (rounded)
        json_object_set_new(rounded, "checksum", json_sprintf("%016" PRIx64, own_checksum(rounded)));
    bool ok = rounded && json_write_file(path, rounded, err);
    json_decref(rounded);
    free(text);
    free(path);
    return ok;
}

static bool check_manifest(const json_t *manifest, const char *path, struct error *err)
{
    int64_t version = json_get_integer(manifest, "version", 0);
    if (version > MFIR_VERSION)
        return error_damaged(err, "%s has format version %" PRId64 "; this release reads up to %d", path, version,
                             MFIR_VERSION);
    return (version >= 1 && digest_from_json(manifest).checksum == own_checksum(manifest)) ||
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
