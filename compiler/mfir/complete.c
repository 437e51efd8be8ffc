#include "compiler/mfir/complete.h"
#include "compiler/mfir/defaults.h"
#include "compiler/mfir/manifest.h"
#include "compiler/mfir/store.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

bool mfir_complete(const char *mfir_directory, const struct mfir_parts *parts, struct error *err)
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
        remove_strays(mfir_directory, manifest);
        ok = manifest_write(mfir_directory, manifest, err);
    }
    mfir_close(mfir);
    json_decref(manifest);
    return ok;
}
