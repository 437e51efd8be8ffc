/* Lines, inlined calls and objects, from a program map. */
#include "common/alloc.h"
#include "common/sorted.h"
#include "compiler/software/layer.h"

_Static_assert(MAP_NONE == MFIR_NULL, "the numbers of a map go into the layer as they are");

/* The row in the layer of a map's inlined call, which is added if it is new. `rows` holds each row plus 1. */
static int64_t add_inline(struct layer *layer, const struct program_map *map, int64_t *rows, int64_t call, int nesting)
{
    if (call == MAP_NONE || nesting == LIMIT_NESTING)
        return MFIR_NULL;
    if (!rows[call]) {
        const struct map_inline *from = &map->inlines[call];
        int64_t parent = add_inline(layer, map, rows, from->parent, nesting + 1);
        struct software_tables *tables = &layer->tables;
        ARRAY_RESERVE(tables->inlines, layer->inline_capacity, tables->inline_count + 1);
        tables->inlines[tables->inline_count++] =
            (struct software_inline){parent, from->name, from->file, from->line, .callee_file = from->callee_file};
        rows[call] = (int64_t)tables->inline_count;
    }
    return rows[call] - 1;
}

void layer_add_mapped(struct layer *layer, const struct program_map *map)
{
    struct software_tables *tables = &layer->tables;
    int64_t *rows = xcalloc(map->inline_count + 1, sizeof *rows);
    for (size_t i = 0; i < tables->site_count; i++) {
        struct software_site *site = &tables->sites[i];
        const struct map_line *line = SORTED_FLOOR(map->lines, map->line_count, site->pc);
        if (!line)
            continue;
        site->file = line->file;
        site->line = line->line;
        site->inlined = add_inline(layer, map, rows, line->inlined, 0);
    }
    free(rows);

    tables->objects = xcalloc(map->object_count + 1, sizeof *tables->objects);
    for (const struct map_object *object = map->objects; object < map->objects + map->object_count; object++)
        tables->objects[tables->object_count++] =
            (struct software_object){object->address, object->bytes, object->name};
}
