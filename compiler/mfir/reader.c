/* What an open MFIR tells without reading a chunk, and the files beside its shards. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "compiler/mfir/manifest.h"
#include "compiler/mfir/store.h"
#include <stdlib.h>
#include <string.h>

bool mfir_status(const struct mfir *mfir, struct error *err)
{
    if (mfir->failed)
        *err = mfir->err;
    return !mfir->failed;
}

const struct mfir_info *mfir_info(const struct mfir *mfir)
{
    return &mfir->info;
}

const char *mfir_directory(const struct mfir *mfir)
{
    return mfir->directory;
}

int mfir_relation_count(const struct mfir *mfir)
{
    return mfir->relation_count;
}

const struct mfir_relation *mfir_relation(const struct mfir *mfir, int relation)
{
    return &mfir->relations[relation].schema;
}

int64_t mfir_rows(const struct mfir *mfir, int relation)
{
    return mfir->relations[relation].rows;
}

bool mfir_has(const struct mfir *mfir, int relation, int column)
{
    struct value_range range = store_range(mfir, relation, column);
    return range.low <= range.high;
}

struct mfir_filter mfir_range(const struct mfir *mfir, int relation, int column)
{
    struct value_range range = store_range(mfir, relation, column);
    return (struct mfir_filter){column, range.low, range.high};
}

const char *mfir_kind_name(const struct mfir *mfir, int64_t identifier)
{
    const json_t *kinds = json_object_get(mfir->info.description, "kinds");
    return identifier < 0 ? NULL : json_string_value(json_array_get(kinds, (size_t)identifier >> MFIR_KIND_SHIFT));
}

int64_t store_least_from(const struct mfir *mfir, int relation, int column, int64_t from)
{
    const struct stored_relation *stored = &mfir->relations[relation];
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < stored->chunk_count; i++) {
        const struct index_entry *entry = stored->chunks[i].entries[column];
        if (entry && entry->maximum >= from)
            least = min_i64(least, max_i64(entry->minimum, from));
    }
    return least;
}

bool mfir_write_file(struct mfir *mfir, const char *name, const void *data, size_t bytes, struct error *err)
{
    char *path = path_join(mfir->directory, name);
    bool ok = file_write(path, data, bytes, err);
    if (ok)
        json_array_append_new(json_object_get(mfir->manifest, "files"), manifest_file_entry(name, data, bytes));
    free(path);
    return ok;
}

static void *read_listed(const struct mfir *mfir, const json_t *entry, size_t *bytes, struct error *err)
{
    char *path = path_join(mfir->directory, json_get_text(entry, "file", ""));
    void *data = file_read(path, (size_t)json_get_integer(entry, "bytes", 0) + 1, bytes, err);
    if (data && !manifest_entry_matches(entry, data, *bytes)) {
        error_format(err, ERROR_DAMAGED, 0, "%s is damaged: it fails its checksum", path);
        free(data);
        data = NULL;
    }
    if (!data)
        err->kind = ERROR_DAMAGED;
    free(path);
    return data;
}

bool mfir_read_file(struct mfir *mfir, const char *name, void **data, size_t *bytes, struct error *err)
{
    const json_t *files = json_object_get(mfir->manifest, "files");
    *data = NULL;
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!strcmp(json_get_text(json_array_get(files, i), "file", ""), name))
            return (*data = read_listed(mfir, json_array_get(files, i), bytes, err)) != NULL;
    return true;
}

bool mfir_verify(struct mfir *mfir, struct error *err)
{
    const json_t *files = json_object_get(mfir->manifest, "files");
    for (size_t i = 0, bytes; i < json_array_size(files); i++) {
        void *data = read_listed(mfir, json_array_get(files, i), &bytes, err);
        if (!data)
            return false;
        free(data);
    }
    for (size_t i = 0; i < mfir->shard_count; i++)
        store_verify_shard(mfir, i);
    return mfir_status(mfir, err);
}

size_t mfir_shard_count(const struct mfir *mfir)
{
    return mfir->shard_count;
}
