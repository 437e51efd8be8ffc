#include "compiler/mfir/writer.h"
#include "common/alloc.h"
#include "common/file.h"
#include "compiler/mfir/layout.h"
#include "compiler/mfir/shard.h"
#include <stdlib.h>

enum { DEFAULT_SHARD_ROWS = 1 << 20 };

struct mfir_writer {
    char *directory;
    uint64_t shard_rows, rows;
    struct shard *shard;
    json_t *shards;
    bool failed;
    struct error err;
};

static void destroy(struct mfir_writer *writer)
{
    shard_destroy(writer->shard);
    json_decref(writer->shards);
    free(writer->directory);
    free(writer);
}

struct mfir_writer *mfir_writer_create(const char *run_directory, uint64_t shard_rows, struct error *err)
{
    struct mfir_writer *writer = xcalloc(1, sizeof *writer);
    writer->directory = path_join(run_directory, MFIR_DIRECTORY);
    writer->shard_rows = shard_rows ? shard_rows : DEFAULT_SHARD_ROWS;
    writer->shards = json_array();
    if (file_remove_tree(writer->directory, err) && file_make_directories(writer->directory, err))
        return writer;
    destroy(writer);
    return NULL;
}

static void finish_shard(struct mfir_writer *writer)
{
    json_t *entry = shard_write(writer->shard, writer->directory, json_array_size(writer->shards), &writer->err);
    writer->failed = !entry;
    json_array_append_new(writer->shards, entry);
    shard_destroy(writer->shard);
    writer->shard = NULL;
}

void mfir_writer_add(struct mfir_writer *writer, int relation, const int64_t *values)
{
    if (writer->failed)
        return;
    if (!writer->shard)
        writer->shard = shard_create(NULL, 0);
    shard_add_row(writer->shard, relation, values);
    if (++writer->rows % writer->shard_rows == 0)
        finish_shard(writer);
}

bool mfir_writer_finish(struct mfir_writer *writer, const json_t *description, const struct mfir_annotation *annotation,
                        struct error *err)
{
    if (writer->shard)
        finish_shard(writer);
    struct mfir_parts parts = {.shards = writer->shards, .description = description};
    if (annotation)
        parts.annotation = *annotation;
    if (writer->failed)
        *err = writer->err;
    bool ok = !writer->failed && mfir_complete(writer->directory, writer->directory, &parts, err);
    if (ok)
        destroy(writer);
    else
        mfir_writer_abandon(writer);
    return ok;
}

void mfir_writer_abandon(struct mfir_writer *writer)
{
    struct error ignored; /* without a manifest, what is left is not MFIR */
    file_remove_tree(writer->directory, &ignored);
    destroy(writer);
}
