/* The stored form is "MFMAP\r\n", a byte for the version, and one zstd frame. The frame holds the instruction set; the
 * texts and the code, each after its size; and the tables, each after its number of rows, column by column.
 *
 * Numbers are as in common/bytes.h. A cell is its folded difference from the cell above. A text's cell is its offset
 * plus 1, or 0 for none. */
#include "common/program_map.h"

#include "common/alloc.h"
#include "common/bytes.h"
#include "common/elf.h"
#include "common/numbering.h"
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define MAGIC "MFMAP\r\n"
enum { VERSION = 1, MAGIC_BYTES = sizeof MAGIC - 1, HEADER_BYTES = MAGIC_BYTES + 1, COMPRESSION_LEVEL = 3 };

struct column {
    const char *table;
    size_t rows, count; /* offsets in struct program_map */
    size_t row_bytes, offset;
    bool text;
};

#define COLUMN(kind, member)                                                                     \
    {                                                                                            \
#kind "s", offsetof(struct program_map, kind##s), offsetof(struct program_map, kind##_count),  \
            sizeof(struct map_##kind), offsetof(struct map_##kind, member),                            \
            _Generic(((struct map_##kind *)0)->member, const char *: true, default: false) \
    }

/* clang-format off */
static const struct column columns[] = {
    COLUMN(function, pc), COLUMN(function, end_pc), COLUMN(function, symbol), COLUMN(function, name),
    COLUMN(function, module), COLUMN(function, runtime),
    COLUMN(piece, pc), COLUMN(piece, end_pc),
    COLUMN(line, pc), COLUMN(line, file), COLUMN(line, line), COLUMN(line, inlined),
    COLUMN(inline, parent), COLUMN(inline, name), COLUMN(inline, file), COLUMN(inline, line),
    COLUMN(inline, callee_file),
    COLUMN(object, address), COLUMN(object, bytes), COLUMN(object, name),
    COLUMN(symbol, address), COLUMN(symbol, flags), COLUMN(symbol, name),
};
/* clang-format on */

static size_t row_count(const struct program_map *map, const struct column *column)
{
    return *(const size_t *)((const char *)map + column->count);
}

static void *cell_at(const struct program_map *map, const struct column *column, size_t row)
{
    char *rows;
    memcpy(&rows, (const char *)map + column->rows, sizeof rows);
    return rows + row * column->row_bytes + column->offset;
}

static void put_counted(struct bytes *out, const void *data, size_t bytes)
{
    bytes_put_number(out, bytes);
    bytes_put(out, data, bytes);
}

struct text_pool {
    struct bytes texts;
    struct numbering pointers;
    uint64_t *cells;
    size_t capacity;
};

static uint64_t pool_add(struct text_pool *pool, const char *text)
{
    if (!text)
        return 0;
    size_t number = numbering_add(&pool->pointers, (intptr_t)text);
    ARRAY_RESERVE(pool->cells, pool->capacity, number + 1);
    if (!pool->cells[number]) {
        pool->cells[number] = pool->texts.count + 1;
        bytes_put(&pool->texts, text, strlen(text) + 1);
    }
    return pool->cells[number];
}

static void put_column(struct bytes *out, const struct program_map *map, const struct column *column,
                       struct text_pool *pool)
{
    if (!column->offset)
        bytes_put_number(out, row_count(map, column));
    uint64_t above = 0;
    for (size_t row = 0; row < row_count(map, column); row++) {
        const void *cell = cell_at(map, column, row);
        uint64_t value = column->text ? pool_add(pool, *(const char *const *)cell) : *(const uint64_t *)cell;
        bytes_put_number(out, fold(value - above));
        above = value;
    }
}

static uint8_t *serialize(const struct program_map *map, size_t *bytes)
{
    struct text_pool pool = {0};
    struct bytes tables = {0}, whole = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        put_column(&tables, map, &columns[i], &pool);
    bytes_put_number(&whole, map->set);
    put_counted(&whole, pool.texts.data, pool.texts.count);
    put_counted(&whole, map->code, map->code_bytes);
    bytes_put(&whole, tables.data, tables.count);
    numbering_release(&pool.pointers);
    free(pool.cells);
    free(pool.texts.data);
    free(tables.data);
    *bytes = whole.count;
    return whole.data;
}

void *program_map_store(const struct program_map *map, size_t *bytes, struct error *err)
{
    size_t plain_bytes = map->code_bytes;
    uint8_t *plain = plain_bytes > PROGRAM_MAP_LIMIT_BYTES ? NULL : serialize(map, &plain_bytes);
    if (plain_bytes > PROGRAM_MAP_LIMIT_BYTES) {
        free(plain);
        error_format(
            err, ERROR_INPUT, 0,
            "the code that ran, with its names and lines, is above the limit of 1 GiB; record a part of the run");
        return NULL;
    }
    size_t bound = ZSTD_compressBound(plain_bytes);
    char *stored = xmalloc(HEADER_BYTES + bound);
    memcpy(stored, MAGIC, MAGIC_BYTES);
    stored[MAGIC_BYTES] = VERSION;
    size_t packed = ZSTD_compress(stored + HEADER_BYTES, bound, plain, plain_bytes, COMPRESSION_LEVEL);
    if (ZSTD_isError(packed))
        alloc_fail();
    free(plain);
    *bytes = HEADER_BYTES + packed;
    return xrealloc(stored, *bytes);
}

bool program_map_recognize(const void *data, size_t bytes)
{
    return bytes >= HEADER_BYTES && !memcmp(data, MAGIC, MAGIC_BYTES);
}

struct cursor {
    struct parser parser;
    const char *texts;
    size_t text_bytes;
};

static const uint8_t *take_counted(struct parser *parser, size_t *bytes)
{
    *bytes = parser_number(parser, SIZE_MAX);
    return parser->failed ? NULL : parser_take(parser, *bytes);
}

static bool take_column(struct cursor *cursor, struct program_map *map, const struct column *column)
{
    struct parser *parser = &cursor->parser;
    if (!column->offset) { /* each cell takes at least a byte */
        size_t count = parser_number(parser, parser_left(parser) / (column->row_bytes / sizeof(int64_t)));
        void *rows = xcalloc(count + 1, column->row_bytes);
        memcpy((char *)map + column->rows, &rows, sizeof rows);
        memcpy((char *)map + column->count, &count, sizeof count);
    }
    uint64_t value = 0;
    for (size_t row = 0; row < row_count(map, column); row++) {
        value += unfold(parser_number(parser, UINT64_MAX));
        if (!column->text)
            *(uint64_t *)cell_at(map, column, row) = value;
        else if (value > cursor->text_bytes)
            return false;
        else
            *(const char **)cell_at(map, column, row) = value ? cursor->texts + value - 1 : NULL;
    }
    return !parser->failed;
}

/* Each of these gives the part that is at fault, or null. */
static const char *take_parts(struct cursor *cursor, struct program_map *map)
{
    struct parser *parser = &cursor->parser;
    map->set = (enum instruction_set)parser_number(parser, SET_COUNT - 1);
    if (parser->failed)
        return "instruction set";
    cursor->texts = (const char *)take_counted(parser, &cursor->text_bytes);
    if (!cursor->texts || (cursor->text_bytes && cursor->texts[cursor->text_bytes - 1]))
        return "texts";
    if (!(map->code = take_counted(parser, &map->code_bytes)))
        return "code";
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!take_column(cursor, map, &columns[i]))
            return columns[i].table;
    return parser_done(parser) ? NULL : "end";
}

/* Whether a range is sound and comes after `*reached`, which then moves to its end. */
static bool follows(int64_t *reached, int64_t start, int64_t end)
{
    bool sound = start >= *reached && end > start && end <= PROGRAM_MAP_LIMIT_ADDRESS;
    *reached = end;
    return sound;
}

static bool is_row(int64_t row, size_t count)
{
    return row >= MAP_NONE && row < (int64_t)count;
}

static const char *check_code(const struct program_map *map)
{
    int64_t reached = 0;
    for (const struct map_function *at = map->functions; at < map->functions + map->function_count; at++)
        if (!follows(&reached, at->pc, at->end_pc) || !at->symbol == !at->name || !at->module ||
            !is_row(at->runtime, 2))
            return "functions";
    uint64_t bytes = 0;
    reached = 0;
    for (const struct map_piece *at = map->pieces; at < map->pieces + map->piece_count; at++) {
        if (!follows(&reached, at->pc, at->end_pc))
            return "pieces";
        bytes += (uint64_t)(at->end_pc - at->pc);
    }
    return bytes == map->code_bytes ? NULL : "code";
}

static const char *check_names(const struct program_map *map)
{
    for (const struct map_line *at = map->lines; at < map->lines + map->line_count; at++)
        if ((at > map->lines && at->pc <= at[-1].pc) || !is_row(at->inlined, map->inline_count) ||
            !is_row(at->line, INT32_MAX))
            return "lines";
    for (size_t i = 0; i < map->inline_count; i++)
        if (!is_row(map->inlines[i].parent, i) || !map->inlines[i].name || !is_row(map->inlines[i].line, INT32_MAX))
            return "inlines";
    int64_t reached = 0;
    for (const struct map_object *at = map->objects; at < map->objects + map->object_count; at++)
        if (!follows(&reached, at->address, (int64_t)((uint64_t)at->address + (uint64_t)at->bytes)) || !at->name)
            return "objects";
    for (size_t i = 0; i < map->symbol_count; i++)
        if (!map->symbols[i].name)
            return "symbols";
    return NULL;
}

static bool unpack(struct program_map *map, const uint8_t *data, size_t bytes, const char *name, struct error *err)
{
    if (!program_map_recognize(data, bytes))
        return error_damaged(err, "%s is not a program map", name);
    if (data[MAGIC_BYTES] != VERSION)
        return error_set(err, "%s has a program map of version %d; this microflow reads version %d", name,
                         data[MAGIC_BYTES], VERSION);
    unsigned long long plain_bytes = ZSTD_getFrameContentSize(data + HEADER_BYTES, bytes - HEADER_BYTES);
    if (plain_bytes > PROGRAM_MAP_LIMIT_BYTES)
        return error_damaged(err, "the program map of %s is damaged, or above the limit of 1 GiB", name);
    map->storage = xmalloc(plain_bytes + 1);
    size_t unpacked = ZSTD_decompress(map->storage, plain_bytes, data + HEADER_BYTES, bytes - HEADER_BYTES);
    if (unpacked != plain_bytes)
        return error_damaged(err, "the program map of %s is damaged: it cannot be decompressed", name);
    struct cursor cursor = {.parser = parser_of(&(struct bytes){.data = map->storage, .count = unpacked})};
    const char *part = take_parts(&cursor, map);
    part = part ? part : check_code(map);
    part = part ? part : check_names(map);
    return !part || error_damaged(err, "the program map of %s is damaged at its %s", name, part);
}

struct program_map *program_map_parse(const void *data, size_t bytes, const char *name, struct error *err)
{
    struct program_map *map = xcalloc(1, sizeof *map);
    if (unpack(map, data, bytes, name, err))
        return map;
    program_map_destroy(map);
    return NULL;
}

void program_map_destroy(struct program_map *map)
{
    if (!map)
        return;
    free(map->functions);
    free(map->pieces);
    free(map->lines);
    free(map->inlines);
    free(map->objects);
    free(map->symbols);
    free(map->storage);
    free(map);
}

bool program_map_find_function(const struct program_map *map, const char *name, uint64_t *address, struct error *err)
{
    struct elf_symbol *symbols = xcalloc(map->symbol_count + 1, sizeof *symbols);
    struct elf_image *modules = NULL;
    size_t count = 0, capacity = 0;
    for (size_t i = 0; i < map->symbol_count; i++) {
        const struct map_symbol *symbol = &map->symbols[i];
        symbols[i] = (struct elf_symbol){
            symbol->name, (uint64_t)symbol->address, .function = symbol->flags & MAP_SYMBOL_FUNCTION,
            .local = symbol->flags & MAP_SYMBOL_LOCAL, .indirect = symbol->flags & MAP_SYMBOL_INDIRECT};
        if (!i || symbol->flags & MAP_SYMBOL_STARTS_MODULE) {
            ARRAY_RESERVE(modules, capacity, count + 1);
            modules[count++].symbols = &symbols[i];
        }
        modules[count - 1].symbol_count++;
    }
    bool found = elf_require_address(modules, count, name, address, err);
    free(modules);
    free(symbols);
    return found || error_wrap(err, "in the code that was recorded");
}
