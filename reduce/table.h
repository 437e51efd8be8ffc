/* The one table type, which modules and queries produce and every output format consumes. */
#ifndef REDUCE_TABLE_H
#define REDUCE_TABLE_H

#include "common/error.h"
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* A share is a real number from 0 to 1, which the formats for people show as a percentage. */
enum cell_type { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_SHARE, CELL_ADDRESS, CELL_TEXT };

struct cell {
    enum cell_type type;
    union {
        int64_t integer; /* also an address */
        double real;     /* also a share */
        const char *text;
    };
};

/* A cell has its column's type or is null; a column of type CELL_NULL may hold cells of any type. */
struct table_column {
    const char *name;
    enum cell_type type;
    const char *meaning;
};

/* A table owns its columns' names, its cells' text and its notes. */
struct table {
    struct table_column *columns;
    size_t column_count, row_count, cell_capacity;
    struct cell *cells;
    char **notes; /* what a reader must know, such as that events were dropped; no writer prints them */
    size_t note_count;
};

static inline struct cell cell_null(void)
{
    return (struct cell){.type = CELL_NULL};
}

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.type = CELL_INTEGER, .integer = value};
}

static inline struct cell cell_address(int64_t value)
{
    return (struct cell){.type = CELL_ADDRESS, .integer = value};
}

/* Null for a null pointer. The text is copied when the cell enters a table. */
static inline struct cell cell_text(const char *text)
{
    return text ? (struct cell){.type = CELL_TEXT, .text = text} : cell_null();
}

/* These three are null where the value is not finite, as after a division by zero. */
struct cell cell_real(double value);
struct cell cell_ratio(int64_t dividend, int64_t divisor);
struct cell cell_share(int64_t part, int64_t whole);

/* Null first, then numbers by value, then text by bytes. */
int cell_compare(struct cell a, struct cell b);
/* Any number as a double; 0 for null and text. */
double cell_number(struct cell cell);

struct table *table_create(const struct table_column *columns, size_t column_count);
void table_destroy(struct table *table);
/* Removes the rows. */
void table_clear(struct table *table);

/* `count` must be the number of columns. */
void table_add_row(struct table *table, const struct cell *cells, size_t count);
#define TABLE_ROW(table, ...) \
    table_add_row(table, (struct cell[]){__VA_ARGS__}, sizeof((struct cell[]){__VA_ARGS__}) / sizeof(struct cell))
void table_note(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline struct cell *table_row(const struct table *table, size_t row)
{
    return table->cells + row * table->column_count;
}

/* -1 when there is no such column. */
int table_find_column(const struct table *table, const char *name);
/* The column must exist. */
struct cell table_get(const struct table *table, size_t row, const char *column);
/* The cell in `column` of the first row whose `key_column` is the text `key`; null if there is no such row. */
struct cell table_lookup(const struct table *table, const char *key_column, const char *key, const char *column);

/* `order` names columns, as in "-cycles,pc", where a minus puts the largest first. Ties are broken by every column
 * from left to right, so the result does not depend on the order in which rows were added. */
void table_sort(struct table *table, const char *order);
/* Sets an integer column to each row's place, from 1. */
void table_number_rows(struct table *table, const char *column);
/* Merges the rows that agree in their first `key_count` columns, and adds up their integers in the others. */
void table_group(struct table *table, size_t key_count);
/* Adds the rows of `from`, which has all of the table's columns, in any order. */
void table_append(struct table *table, const struct table *from);
/* A new table with the first `rows` rows (SIZE_MAX: all) and the notes. */
struct table *table_top(const struct table *table, size_t rows);
/* The same, with only the named columns, as in "pc,cycles". */
struct table *table_select(const struct table *table, const char *columns, size_t rows);

enum table_format { TABLE_TERMINAL, TABLE_CSV, TABLE_JSON, TABLE_MARKDOWN, TABLE_LATEX };

/* "table", "csv", "json", "markdown" or "latex". */
bool table_format_parse(const char *name, enum table_format *format, struct error *err);
/* The caller checks the stream for errors. */
void table_write(const struct table *table, enum table_format format, FILE *out);
/* The same, with the header only if `first` and the closing lines only if `last`. */
void table_write_part(const struct table *table, enum table_format format, bool first, bool last, FILE *out);
/* Atomic, as file_write is. */
bool table_write_file(const struct table *table, enum table_format format, const char *path, struct error *err);
/* A cell as the terminal shows it, without control characters. The caller frees it. */
char *cell_display(struct cell cell);

/* Writes a long table in parts, under one header. Set only `format` and `out`. On a terminal, a column widens where a
 * later part needs it. */
struct table_writer {
    enum table_format format;
    FILE *out;
    bool started, has_rows;
    struct table_layout *layout;
};

void table_writer_add(struct table_writer *writer, const struct table *part, bool last);
void table_writer_release(struct table_writer *writer);

json_t *cell_to_json(struct cell cell);
/* An array of objects, one a row, and back. A member that a row lacks is null. */
json_t *table_to_json(const struct table *table);
struct table *table_from_json(const json_t *rows, const struct table_column *columns, size_t column_count,
                              struct error *err);

#endif
