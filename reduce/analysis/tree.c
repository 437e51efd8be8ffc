#include "reduce/analysis/tree.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

enum { LEVEL, NODE, COUNT, SHARE };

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

int64_t tree_finish(struct table *table)
{
    int64_t whole = 0;
    for (size_t row = 0; row < table->row_count; row++)
        whole += table_row(table, row)[LEVEL].integer == 1 ? table_row(table, row)[COUNT].integer : 0;
    for (size_t row = 0; row < table->row_count; row++)
        table_row(table, row)[SHARE] = cell_share(table_row(table, row)[COUNT].integer, whole);
    return whole;
}
