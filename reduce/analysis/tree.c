#include "reduce/analysis/tree.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

enum { LEVEL, NODE, COUNT, SHARE, COLUMNS };

void tree_add(struct table *table, const char *path, int64_t count)
{
    int64_t level = 0;
    for (size_t length = 0; !length || path[length - 1]; length++) {
        length += strcspn(path + length, "/");
        char *node = xformat("%.*s", (int)length, path);
        size_t row = 0;
        while (row < table->row_count && strcmp(table_row(table, row)[NODE].text, node) != 0)
            row++;
        level++;
        if (row == table->row_count)
            TABLE_ROW(table, cell_integer(level), cell_text(node), cell_integer(0), cell_null());
        table_row(table, row)[COUNT].integer += count;
        free(node);
    }
}

int64_t tree_whole(const struct table *table)
{
    int64_t whole = 0;
    for (size_t row = 0; row < table->row_count; row++)
        whole += table_row(table, row)[LEVEL].integer == 1 ? table_row(table, row)[COUNT].integer : 0;
    return whole;
}

static bool is_child(const char *node, const char *parent)
{
    const char *slash = strrchr(node, '/');
    size_t length = slash ? (size_t)(slash - node) : 0;
    return strlen(parent) == length && !strncmp(node, parent, length);
}

/* Moves the rows below `parent` to `*placed` and on, depth first. They divide the range of counts from `start`. */
static void place_children(struct table *table, const char *parent, int64_t start, struct scale scale, size_t *placed)
{
    for (size_t row = *placed; row < table->row_count; row++) {
        if (!is_child(table_row(table, row)[NODE].text, parent))
            continue;
        struct cell child[COLUMNS], *place = table_row(table, *placed);
        memcpy(child, table_row(table, row), sizeof child);
        memmove(place + COLUMNS, place, (row - (*placed)++) * sizeof child);
        int64_t own_start = start;
        child[COUNT].integer = scale_part(scale, &start, child[COUNT].integer);
        memcpy(place, child, sizeof child);
        place_children(table, child[NODE].text, own_start, scale, placed);
        row = *placed - 1;
    }
}

void tree_scale(struct table *table, struct scale scale)
{
    size_t placed = 0;
    place_children(table, "", 0, scale, &placed);
}

void tree_share(const struct run_view *view, struct table *table)
{
    (void)view;
    share_rows(table, table->columns[COUNT].name, tree_whole(table));
}
