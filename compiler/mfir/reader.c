/* What an open MFIR tells without reading a chunk, and the files beside its shards. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "compiler/mfir/store.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    char *path = path_join(mfir->output_directory, name);
    bool ok = file_write(path, data, bytes, err);
    if (ok)
        json_array_append_new(json_object_get(mfir->manifest, "files"),
                              digest_to_json(digest_of_bytes(data, bytes), name));
    free(path);
    return ok;
}

static void *read_listed(const struct mfir *mfir, const json_t *entry, size_t *bytes, struct error *err)
{
    char *path = path_join(mfir->directory, json_get_text(entry, "file", ""));
    struct digest digest = digest_from_json(entry);
    int descriptor = digest_open(path, digest, err);
    void *data = descriptor >= 0 ? xmalloc(*bytes = digest.bytes) : NULL;
    if (!data || !file_read_at(descriptor, data, *bytes, 0, path, err) ||
        !(digest_equal(digest_of_bytes(data, *bytes), digest) ||
          error_damaged(err, "%s is damaged: it fails its checksum", path))) {
        store_explain_failure(mfir, err);
        free(data);
        data = NULL;
    }
    if (descriptor >= 0)
        close(descriptor);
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
    if (!digest_check_files(mfir->directory, json_object_get(mfir->manifest, "files"), true, err))
        return store_explain_failure(mfir, err);
    for (size_t i = 0; i < mfir->shard_count; i++)
        store_verify_shard(mfir, i);
    return mfir_status(mfir, err);
}

size_t mfir_shard_count(const struct mfir *mfir)
{
    return mfir->shard_count;
}
