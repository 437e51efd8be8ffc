#include "reduce/table.h"
#include "common/alloc.h"
#include "common/number.h"
#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct cell cell_real(double value)
{
    return isfinite(value) ? (struct cell){.type = CELL_REAL, .real = value} : cell_null();
}

struct cell cell_ratio(int64_t dividend, int64_t divisor)
{
    return divisor ? cell_real((double)dividend / (double)divisor) : cell_null();
}

struct cell cell_share(int64_t part, int64_t whole)
{
    return whole ? (struct cell){.type = CELL_SHARE, .real = (double)part / (double)whole} : cell_null();
}

double cell_number(struct cell cell)
{
    if (cell.type == CELL_INTEGER || cell.type == CELL_ADDRESS)
        return (double)cell.integer;
    return cell.type == CELL_REAL || cell.type == CELL_SHARE ? cell.real : 0;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int cell_compare(struct cell a, struct cell b)
{
    if (a.type == CELL_NULL || b.type == CELL_NULL)
        return COMPARE(a.type, b.type);
    if (a.type == CELL_TEXT || b.type == CELL_TEXT)
        return a.type == b.type ? strcmp(a.text, b.text) : COMPARE(a.type, b.type);
    if (a.type == CELL_ADDRESS && b.type == CELL_ADDRESS)
        return COMPARE((uint64_t)a.integer, (uint64_t)b.integer);
    if (a.type == CELL_INTEGER && b.type == CELL_INTEGER)
        return COMPARE(a.integer, b.integer);
    return COMPARE(cell_number(a), cell_number(b));
}

struct table *table_create(const struct table_column *columns, size_t column_count)
{
    struct table *table = xcalloc(1, sizeof *table);
    table->columns = xcalloc(column_count + 1, sizeof *columns);
    table->column_count = column_count;
    for (size_t i = 0; i < column_count; i++) {
        table->columns[i] = columns[i];
        table->columns[i].name = xstrdup(columns[i].name);
    }
    return table;
}

void table_clear(struct table *table)
{
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        if (table->cells[i].type == CELL_TEXT)
            free((char *)table->cells[i].text);
    table->row_count = 0;
}

void table_destroy(struct table *table)
{
    if (!table)
        return;
    table_clear(table);
    for (size_t i = 0; i < table->column_count; i++)
        free((char *)table->columns[i].name);
    for (size_t i = 0; i < table->note_count; i++)
        free(table->notes[i]);
    free(table->notes);
    free(table->columns);
    free(table->cells);
    free(table);
}

void table_add_row(struct table *table, const struct cell *cells, size_t count)
{
    assert(count == table->column_count);
    ARRAY_RESERVE(table->cells, table->cell_capacity, (table->row_count + 1) * count);
    struct cell *row = table_row(table, table->row_count++);
    for (size_t i = 0; i < count; i++) {
        enum cell_type declared = table->columns[i].type;
        assert(cells[i].type == CELL_NULL || declared == CELL_NULL || cells[i].type == declared);
        row[i] = cells[i].type == CELL_TEXT ? cell_text(xstrdup(cells[i].text)) : cells[i];
    }
}

void table_note(struct table *table, const char *format, ...)
{
    va_list arguments;
    char *note;
    va_start(arguments, format);
    if (vasprintf(&note, format, arguments) < 0)
        alloc_fail();
    va_end(arguments);
    table->notes = xrealloc(table->notes, (table->note_count + 1) * sizeof *table->notes);
    table->notes[table->note_count++] = note;
}

static int find_column(const struct table *table, const char *name, size_t length)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!strncmp(table->columns[i].name, name, length) && !table->columns[i].name[length])
            return (int)i;
    return -1;
}

int table_find_column(const struct table *table, const char *name)
{
    return find_column(table, name, strlen(name));
}

struct cell table_get(const struct table *table, size_t row, const char *column)
{
    int index = table_find_column(table, column);
    assert(index >= 0 && row < table->row_count);
    return table_row(table, row)[index];
}

struct cell table_lookup(const struct table *table, const char *key_column, const char *key, const char *column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (!cell_compare(table_get(table, row, key_column), cell_text(key)))
            return table_get(table, row, column);
    return cell_null();
}

struct key {
    int column, sign;
};

/* The keys that `list` names, then, if `rest`, every column. A sign of 0 ends them. */
static struct key *parse_keys(const struct table *table, const char *list, bool rest)
{
    struct key *keys = xcalloc(strlen(list) + table->column_count + 1, sizeof *keys), *key = keys;
    for (; *list; key++) {
        key->sign = *list == '-' ? -1 : 1;
        list += *list == '-';
        size_t length = strcspn(list, ",");
        key->column = find_column(table, list, length);
        assert(key->column >= 0);
        list += length + (list[length] == ',');
    }
    for (size_t i = 0; rest && i < table->column_count; i++)
        *key++ = (struct key){(int)i, 1};
    return keys;
}

static int compare_rows(const void *left, const void *right, void *keys)
{
    const struct cell *a = left, *b = right;
    for (const struct key *key = keys; key->sign; key++) {
        int order = cell_compare(a[key->column], b[key->column]);
        if (order)
            return order < 0 ? -key->sign : key->sign;
    }
    return 0;
}

void table_sort(struct table *table, const char *order)
{
    struct key *keys = parse_keys(table, order, true);
    if (table->row_count)
        qsort_r(table->cells, table->row_count, table->column_count * sizeof(struct cell), compare_rows, keys);
    free(keys);
}

void table_number_rows(struct table *table, const char *column)
{
    int index = table_find_column(table, column);
    assert(index >= 0 && table->columns[index].type == CELL_INTEGER);
    for (size_t row = 0; row < table->row_count; row++)
        table_row(table, row)[index] = cell_integer((int64_t)row + 1);
}

static bool same_key(const struct cell *a, const struct cell *b, size_t key_count)
{
    for (size_t i = 0; i < key_count; i++)
        if (cell_compare(a[i], b[i]))
            return false;
    return true;
}

void table_group(struct table *table, size_t key_count)
{
    table_sort(table, "");
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row), *last = table_row(table, kept ? kept - 1 : 0);
        if (!kept || !same_key(last, cells, key_count)) {
            memmove(table_row(table, kept++), cells, table->column_count * sizeof *cells);
            continue;
        }
        for (size_t i = 0; i < table->column_count; i++) {
            if (cells[i].type == CELL_TEXT)
                free((char *)cells[i].text);
            else if (i >= key_count && cells[i].type == CELL_INTEGER && last[i].type == CELL_INTEGER)
                last[i].integer += cells[i].integer;
        }
    }
    table->row_count = kept;
}

void table_append(struct table *table, const struct table *from)
{
    struct cell *cells = xcalloc(table->column_count + 1, sizeof *cells);
    for (size_t row = 0; row < from->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++)
            cells[i] = table_get(from, row, table->columns[i].name);
        table_add_row(table, cells, table->column_count);
    }
    free(cells);
}

struct table *table_select(const struct table *table, const char *columns, size_t rows)
{
    struct key *keys = parse_keys(table, columns, !*columns);
    size_t count = 0;
    while (keys[count].sign)
        count++;
    struct table_column *chosen = xcalloc(count + 1, sizeof *chosen);
    struct cell *cells = xcalloc(count + 1, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        chosen[i] = table->columns[keys[i].column];
    struct table *copy = table_create(chosen, count);
    for (size_t row = 0; row < min_u64(rows, table->row_count); row++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = table_row(table, row)[keys[i].column];
        table_add_row(copy, cells, count);
    }
    for (size_t i = 0; i < table->note_count; i++)
        table_note(copy, "%s", table->notes[i]);
    free(cells);
    free(chosen);
    free(keys);
    return copy;
}

struct table *table_top(const struct table *table, size_t rows)
{
    return table_select(table, "", rows);
}
