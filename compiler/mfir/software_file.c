#include "compiler/mfir/software_file.h"

#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "common/numbering.h"
#include "compiler/mfir/image.h"
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "software.hdf5"
/* A reader ignores the columns that it does not know, so adding one needs no new version. */
enum { VERSION = 1, CHUNK_ROWS = 1 << 16, COMPRESS_FROM_BYTES = 4096, LIMIT_VALUES = 1 << 30 };

struct column {
    const char *path;
    size_t rows, count; /* offsets in struct software_tables */
    size_t row_bytes, offset;
    bool text;
};

#define COLUMN(kind, member)                                                                                     \
    {                                                                                                            \
        "/" #kind "s/" #member, offsetof(struct software_tables, kind##s),                                     \
            offsetof(struct software_tables, kind##_count), sizeof(struct software_##kind),                    \
            offsetof(struct software_##kind, member),                                                          \
            _Generic(((struct software_##kind *)0)->member, const char *: true, default: false) \
    }

/* clang-format off */
static const struct column columns[] = {
    COLUMN(function, pc), COLUMN(function, end_pc), COLUMN(function, name), COLUMN(function, symbol),
    COLUMN(block, pc), COLUMN(block, end_pc), COLUMN(block, function), COLUMN(block, loop),
    COLUMN(loop, pc), COLUMN(loop, function), COLUMN(loop, parent), COLUMN(loop, depth), COLUMN(loop, instructions),
    COLUMN(call, pc), COLUMN(call, function), COLUMN(call, target_pc), COLUMN(call, callee), COLUMN(call, count),
    COLUMN(site, pc), COLUMN(site, function), COLUMN(site, block), COLUMN(site, loop), COLUMN(site, file),
    COLUMN(site, line), COLUMN(site, disassembly),
    COLUMN(function, runtime), COLUMN(site, inlined),
    COLUMN(inline, parent), COLUMN(inline, name), COLUMN(inline, file), COLUMN(inline, line),
    COLUMN(inline, callee_file),
    COLUMN(object, address), COLUMN(object, bytes), COLUMN(object, name),
    COLUMN(function, module),
};
enum { FIRST_RELEASE_COLUMNS = 25 };
/* clang-format on */

static size_t row_count(const struct software_tables *tables, const struct column *column)
{
    return *(const size_t *)((const char *)tables + column->count);
}

static void *cell_at(const struct software_tables *tables, const struct column *column, size_t row)
{
    char *rows;
    memcpy(&rows, (const char *)tables + column->rows, sizeof rows);
    return rows + row * column->row_bytes + column->offset;
}

void software_tables_release(struct software_tables *tables)
{
    free(tables->functions);
    free(tables->blocks);
    free(tables->loops);
    free(tables->calls);
    free(tables->sites);
    free(tables->inlines);
    free(tables->objects);
}

/* Rows that share a string, as a file's sites do, share its offset. */
struct text_pool {
    struct numbering pointers;
    int64_t *offsets;
    char *text;
    size_t offset_capacity, bytes, capacity;
};

static int64_t pool_add(struct text_pool *pool, const char *text)
{
    if (!text)
        return MFIR_NULL;
    size_t known = pool->pointers.count, number = numbering_add(&pool->pointers, (intptr_t)text);
    ARRAY_RESERVE(pool->offsets, pool->offset_capacity, number + 1);
    if (number == known) {
        size_t bytes = strlen(text) + 1;
        ARRAY_RESERVE(pool->text, pool->capacity, pool->bytes + bytes);
        memcpy(pool->text + pool->bytes, text, bytes);
        pool->offsets[number] = (int64_t)pool->bytes;
        pool->bytes += bytes;
    }
    return pool->offsets[number];
}

static bool write_dataset(hid_t file, const char *path, hid_t type, const void *values, hsize_t count)
{
    image_require_memory(count * sizeof(int64_t));
    hid_t space = H5Screate_simple(1, &count, NULL);
    hid_t layout = image_properties(H5P_DATASET_CREATE);
    if (count * H5Tget_size(type) >= COMPRESS_FROM_BYTES) {
        H5Pset_chunk(layout, 1, &(hsize_t){min_u64(count, CHUNK_ROWS)});
        H5Pset_shuffle(layout);
        H5Pset_deflate(layout, 1);
    }
    hid_t dataset = H5Dcreate2(file, path, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    bool ok = dataset >= 0 && (!count || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    ok &= H5Dclose(dataset) >= 0;
    H5Pclose(layout);
    H5Sclose(space);
    return ok;
}

/* The group of a dataset. One that HDF5 made by itself would hold the time. */
static bool write_group(hid_t file, const char *dataset)
{
    char *path = path_directory(dataset);
    hid_t properties = image_properties(H5P_GROUP_CREATE);
    bool ok = H5Gclose(H5Gcreate2(file, path, H5P_DEFAULT, properties, H5P_DEFAULT)) >= 0;
    H5Pclose(properties);
    free(path);
    return ok;
}

static bool write_tables(hid_t file, const struct software_tables *tables)
{
    struct text_pool pool = {0};
    bool ok = write_dataset(file, "/version", H5T_NATIVE_INT64, &(int64_t){VERSION}, 1);
    for (const struct column *column = columns; ok && column < columns + COUNT_OF(columns); column++) {
        size_t count = row_count(tables, column);
        int64_t *values = xcalloc(count + 1, sizeof *values);
        for (size_t row = 0; row < count; row++) {
            const void *cell = cell_at(tables, column, row);
            values[row] = column->text ? pool_add(&pool, *(const char *const *)cell) : *(const int64_t *)cell;
        }
        ok = (column->offset || write_group(file, column->path)) &&
             write_dataset(file, column->path, H5T_NATIVE_INT64, values, count);
        free(values);
    }
    ok = ok && write_dataset(file, "/text", H5T_NATIVE_UINT8, pool.text, pool.bytes);
    numbering_release(&pool.pointers);
    free(pool.offsets);
    free(pool.text);
    return ok;
}

bool software_file_write(const struct software_tables *tables, struct mfir *mfir, struct error *err)
{
    size_t bytes;
    hid_t file = image_create(0);
    bool written = write_tables(file, tables);
    if (!written)
        alloc_check_errno();
    void *image = image_finish(file, &bytes);
    bool ok = written && image
                  ? mfir_write_file(mfir, FILE_NAME, image, bytes, err)
                  : error_system(err, ERROR_IO, 0, "HDF5 cannot encode %s/" FILE_NAME, mfir_directory(mfir));
    free(image);
    return ok;
}

/* With a zero after the last value. */
static void *read_dataset(hid_t file, const char *path, hid_t type, size_t *count)
{
    image_require_memory(0);
    hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT), space = H5Dget_space(dataset);
    hssize_t points = H5Sget_simple_extent_npoints(space);
    *count = (size_t)points;
    void *values = points >= 0 && points < LIMIT_VALUES ? xcalloc(*count + 1, H5Tget_size(type)) : NULL;
    image_require_memory(0);
    if (values && points && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) {
        free(values);
        values = NULL;
    }
    H5Sclose(space);
    H5Dclose(dataset);
    return values;
}

static bool read_column(hid_t file, const struct column *column, struct software_tables *tables, const char *text,
                        size_t text_bytes)
{
    size_t count;
    int64_t *values = read_dataset(file, column->path, H5T_NATIVE_INT64, &count);
    if (values && !column->offset) {
        void *rows = xcalloc(count + 1, column->row_bytes);
        memcpy((char *)tables + column->rows, &rows, sizeof rows);
        memcpy((char *)tables + column->count, &count, sizeof count);
    }
    bool ok = values && count == row_count(tables, column);
    for (size_t row = 0; ok && row < count; row++) {
        if (column->text)
            *(const char **)cell_at(tables, column, row) =
                (uint64_t)values[row] < text_bytes ? text + values[row] : NULL;
        else
            *(int64_t *)cell_at(tables, column, row) = values[row];
    }
    free(values);
    return ok;
}

static void clear_column(const struct column *column, struct software_tables *tables)
{
    for (size_t row = 0; !column->text && row < row_count(tables, column); row++)
        *(int64_t *)cell_at(tables, column, row) = MFIR_NULL;
}

static bool read_tables(hid_t file, struct software_tables *tables, const char *text, size_t text_bytes)
{
    tables->lacks_inlines_and_objects = H5Lexists(file, "/objects", H5P_DEFAULT) == 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (i >= FIRST_RELEASE_COLUMNS &&
            (tables->lacks_inlines_and_objects || H5Lexists(file, columns[i].path, H5P_DEFAULT) == 0))
            clear_column(&columns[i], tables);
        else if (!read_column(file, &columns[i], tables, text, text_bytes))
            return false;
    }
    return true;
}

bool software_file_read(struct mfir *mfir, struct software_tables *tables, char **text, struct error *err)
{
    void *image;
    size_t bytes, count, text_bytes;
    if (!mfir_read_file(mfir, FILE_NAME, &image, &bytes, err))
        return false;
    if (!image)
        return true;
    hid_t file = image_open(image, bytes);
    int64_t *version = read_dataset(file, "/version", H5T_NATIVE_INT64, &count);
    *text = read_dataset(file, "/text", H5T_NATIVE_UINT8, &text_bytes);
    bool ok = version && *version == VERSION && *text && read_tables(file, tables, *text, text_bytes);
    if (!ok)
        alloc_check_errno();
    H5Fclose(file);
    free(version);
    free(image);
    return ok ||
           error_damaged(err, "%s/%s is not a software layer of version %d", mfir_directory(mfir), FILE_NAME, VERSION);
}
