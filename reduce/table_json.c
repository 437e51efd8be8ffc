/* Tables as JSON values. */
#include "common/alloc.h"
#include "common/json.h"
#include "reduce/table.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

json_t *cell_to_json(struct cell cell)
{
    switch (cell.type) {
    case CELL_INTEGER:
        return json_integer(cell.integer);
    case CELL_REAL:
    case CELL_SHARE:
        return json_real(cell.real);
    case CELL_ADDRESS:
        return json_sprintf("0x%" PRIx64, (uint64_t)cell.integer);
    case CELL_TEXT:
        return json_text(cell.text);
    default:
        return json_null();
    }
}

json_t *table_to_json(const struct table *table)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < table->row_count; row++) {
        json_t *object = json_object();
        for (size_t i = 0; i < table->column_count; i++)
            json_object_set_new(object, table->columns[i].name, cell_to_json(table_row(table, row)[i]));
        json_array_append_new(rows, object);
    }
    return rows;
}

static bool address_from_text(const char *text, struct cell *cell)
{
    if (!text || strncmp(text, "0x", 2) != 0)
        return false;
    size_t digits = strspn(text + 2, "0123456789abcdef");
    *cell = cell_address((int64_t)strtoull(text, NULL, 16));
    return digits >= 1 && digits <= 16 && !text[2 + digits];
}

static bool cell_from_json(const json_t *value, enum cell_type type, struct cell *cell)
{
    *cell = cell_null();
    if (!value || json_is_null(value))
        return true;
    if (type == CELL_NULL)
        type = json_is_integer(value) ? CELL_INTEGER : json_is_real(value) ? CELL_REAL : CELL_TEXT;
    switch (type) {
    case CELL_INTEGER:
        *cell = cell_integer(json_integer_value(value));
        return json_is_integer(value);
    case CELL_ADDRESS:
        return address_from_text(json_string_value(value), cell);
    case CELL_TEXT:
        *cell = cell_text(json_string_value(value));
        return json_is_string(value);
    default:
        *cell = (struct cell){.type = type, .real = json_number_value(value)};
        return json_is_number(value);
    }
}

static bool load_rows(struct table *table, const json_t *rows, struct cell *cells, struct error *err)
{
    if (!json_is_array(rows))
        return error_damaged(err, "a table must be an array of rows");
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const json_t *object = json_array_get(rows, row);
        if (!json_is_object(object))
            return error_damaged(err, "row %zu is not an object", row + 1);
        for (size_t i = 0; i < table->column_count; i++) {
            const struct table_column *column = &table->columns[i];
            if (!cell_from_json(json_object_get(object, column->name), column->type, &cells[i]))
                return error_damaged(err, "row %zu: '%s' has the wrong type", row + 1, column->name);
        }
        table_add_row(table, cells, table->column_count);
    }
    return true;
}

struct table *table_from_json(const json_t *rows, const struct table_column *columns, size_t column_count,
                              struct error *err)
{
    struct table *table = table_create(columns, column_count);
    struct cell *cells = xcalloc(column_count + 1, sizeof *cells);
    bool loaded = load_rows(table, rows, cells, err);
    free(cells);
    if (loaded)
        return table;
    table_destroy(table);
    return NULL;
}
