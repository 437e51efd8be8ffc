#include "compiler/mfir/shard_file.h"
#include "common/alloc.h"
#include "common/number.h"
#include "compiler/mfir/image.h"
#include <stdio.h>
#include <stdlib.h>

struct maker {
    const uint8_t *packed;
    struct index_entry *index;
    size_t count, capacity;
};

static bool describe(hid_t dataset, const struct mfir_relation *schema, const struct index_entry *chunk)
{
    static const char *const names[ENCODING_COUNT] = {"plain", "delta", "after", "before"};
    bool based = encoding_has_base((struct encoding){(enum encoding_kind)chunk->encoding, 0});
    char *text =
        xformat("%s%s%s", names[chunk->encoding], based ? " " : "", based ? schema->columns[chunk->base].name : "");
    bool ok = image_set_text(dataset, "encoding", text);
    free(text);
    return ok;
}

static hid_t create_dataset(hid_t group, const char *name, bool far, hsize_t values)
{
    hid_t space = H5Screate_simple(1, &values, NULL), layout = image_properties(H5P_DATASET_CREATE);
    H5Pset_chunk(layout, 1, &(hsize_t){min_u64(values, far ? FAR_CHUNK_VALUES : CHUNK_ROWS)});
    if (far)
        H5Pset_shuffle(layout);
    H5Pset_deflate(layout, 1);
    char *full = xformat("%s%s", name, far ? ".far" : "");
    hid_t dataset =
        H5Dcreate2(group, full, far ? H5T_STD_I64LE : H5T_STD_U8LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    free(full);
    H5Pclose(layout);
    H5Sclose(space);
    return dataset;
}

static bool write_dataset(struct maker *maker, hid_t group, const struct packed_relation *relation, int number,
                          bool far)
{
    const struct packed_column *column = &relation->columns[number];
    hid_t dataset =
        create_dataset(group, relation->schema->columns[number].name, far, far ? column->far_count : relation->rows);
    bool ok = dataset >= 0 && (far || describe(dataset, relation->schema, column->chunks));
    for (size_t i = 0; ok && i < column->count; i++) {
        struct index_entry entry = column->chunks[i];
        if (entry.is_far != far)
            continue;
        hsize_t start = (hsize_t)entry.number * (far ? FAR_CHUNK_VALUES : CHUNK_ROWS), bytes;
        haddr_t address = 0;
        unsigned filters;
        ok = H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &start, (size_t)entry.bytes, maker->packed + entry.offset) >= 0 &&
             H5Dget_chunk_info_by_coord(dataset, &start, &filters, &address, &bytes) >= 0;
        entry.offset = (int64_t)address;
        ARRAY_RESERVE(maker->index, maker->capacity, maker->count + 1);
        maker->index[maker->count++] = entry;
    }
    return H5Dclose(dataset) >= 0 && ok;
}

static bool write_relation(struct maker *maker, hid_t file, const struct packed_relation *relation, bool own)
{
    image_require_memory(0);
    /* An event's name is the user's, and may hold a slash or be that of a fixed relation. */
    char *name = xformat("%s%s", own ? "event." : "", relation->schema->name);
    for (char *at = name; *at; at++)
        *at = *at == '/' ? '|' : *at;
    hid_t properties = image_properties(H5P_GROUP_CREATE);
    hid_t group = H5Gcreate2(file, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    bool ok = group >= 0;
    for (int i = 0; ok && i < relation->schema->column_count; i++) {
        if (relation->columns[i].count)
            ok = write_dataset(maker, group, relation, i, false);
        if (ok && relation->columns[i].far_count)
            ok = write_dataset(maker, group, relation, i, true);
    }
    H5Gclose(group);
    H5Pclose(properties);
    free(name);
    return ok;
}

/* Not compressed, so that the reader needs only its offset. */
static bool write_index(const struct maker *maker, hid_t file, struct shard_file *made)
{
    hsize_t shape[] = {maker->count, sizeof *maker->index / sizeof(int64_t)};
    hid_t space = H5Screate_simple(2, shape, NULL), layout = image_properties(H5P_DATASET_CREATE);
    hid_t dataset = H5Dcreate2(file, "index", H5T_STD_I64LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    bool ok = image_set_text(dataset, "columns", INDEX_COLUMNS) &&
              (!maker->count || H5Dwrite(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, maker->index) >= 0);
    made->index_offset = maker->count ? H5Dget_offset(dataset) : 0;
    made->index_bytes = maker->count * sizeof *maker->index;
    ok &= H5Dclose(dataset) >= 0;
    H5Pclose(layout);
    H5Sclose(space);
    return ok;
}

bool shard_file_make(struct shard_file *made, struct packed_relation *const *relations, int count,
                     const uint8_t *packed, size_t packed_bytes)
{
    struct maker maker = {.packed = packed};
    char version[32];
    snprintf(version, sizeof version, "%d", MFIR_VERSION);
    hid_t file = image_create(packed_bytes);
    bool ok = image_set_text(file, "mfir_version", version);
    for (int i = 0; ok && i < count; i++)
        if (relations[i])
            ok = write_relation(&maker, file, relations[i], i >= MFIR_FIXED_RELATIONS);
    ok = ok && write_index(&maker, file, made);
    if (!ok)
        alloc_check_errno();
    free(maker.index);
    made->image = image_finish(file, &made->bytes);
    return ok && made->image;
}
