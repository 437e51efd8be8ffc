#include "compiler/mfir/manifest.h"
#include "common/alloc.h"
#include "common/checksum.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "compiler/mfir/defaults.h"
#include "compiler/mfir/store.h"
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static json_t *describe_relation(const struct mfir_relation *relation)
{
    json_t *columns = json_array();
    for (const struct mfir_column *column = relation->columns; column < relation->columns + relation->column_count;
         column++) {
        json_t *words = column->words ? json_array() : NULL;
        for (size_t i = 0; words && i < column->words->count; i++)
            json_array_append_new(words, json_string(column->words->names[i]));
        json_array_append_new(columns, json_pack("{ss ss so*}", "name", column->name, "type",
                                                 mfir_type_words.names[column->type], "words", words));
    }
    return json_pack("{ss so}", "name", relation->name, "columns", columns);
}

static bool is_listed(const json_t *entries, const char *name)
{
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!strcmp(json_get_text(json_array_get(entries, i), "file", ""), name))
            return true;
    return false;
}

/* An earlier trace of the same run may have had more shards, and a crash leaves temporary files. */
static void remove_strays(const char *directory, const json_t *manifest)
{
    size_t shards = json_array_size(json_object_get(manifest, "shards"));
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *end;
        if (strncmp(entry->d_name, MFIR_SHARD_PREFIX, strlen(MFIR_SHARD_PREFIX)) != 0 ||
            is_listed(json_object_get(manifest, "files"), entry->d_name))
            continue;
        uint64_t index = strtoull(entry->d_name + strlen(MFIR_SHARD_PREFIX), &end, 10);
        if (index >= shards || strcmp(end, ".h5") != 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
}

bool manifest_write(const char *mfir_directory, const struct manifest_parts *parts, struct error *err)
{
    json_t *events = json_array();
    for (int i = 0; i < parts->own_count; i++)
        json_array_append_new(events, describe_relation(&parts->own[i]));
    json_t *description = parts->description ? json_deep_copy(parts->description) : json_object();
    json_t *manifest = json_pack("{si so so sO s[]}", "version", MFIR_VERSION, "description", description, "events",
                                 events, "shards", parts->shards, "files");
    struct mfir *mfir = store_open(mfir_directory, manifest, err);
    bool ok = mfir && defaults_fill(mfir, description, err);
    if (ok)
        store_read_info(mfir);
    ok = ok && (!parts->annotation.add || parts->annotation.add(mfir, parts->annotation.context, err)) &&
         mfir_status(mfir, err);
    if (ok) {
        char *path = path_join(mfir_directory, MFIR_MANIFEST);
        json_object_set_new(manifest, "checksum", json_sprintf("%016" PRIx64, own_checksum(manifest)));
        remove_strays(mfir_directory, manifest);
        ok = json_write_file(path, manifest, err);
        free(path);
    }
    mfir_close(mfir);
    json_decref(manifest);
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
