#include "reduce/sql/declare.h"
#include <stdlib.h>
#include <string.h>

void declaration_add(struct declaration *declaration, struct view_column column)
{
    for (size_t i = 0; i < declaration->count; i++)
        if (!strcmp(declaration->columns[i].name, column.name))
            return;
    column.name = xstrdup(column.name);
    ARRAY_RESERVE(declaration->columns, declaration->capacity, declaration->count + 1);
    declaration->columns[declaration->count++] = column;
}

void declaration_release(struct declaration *declaration)
{
    for (size_t i = 0; i < declaration->count; i++)
        free((char *)declaration->columns[i].name);
    free(declaration->columns);
}

char *declaration_name(const struct declaration *declaration, const struct runs *runs, size_t column)
{
    const char *name = declaration->columns[column].name;
    size_t clashes = 0, length = strlen(name);
    for (size_t i = 0; runs && i < runs->key_columns; i++)
        clashes += !strcasecmp(name, run_key_names[i]);
    for (size_t i = 0; i < column; i++)
        clashes += !strcasecmp(name, declaration->columns[i].name);
    char *text = xformat("%s%*s", name, (int)clashes, "");
    memset(text + length, '_', clashes);
    return text;
}

/* SQLite hands a column's declared type on to the result, which is how an address is known there. */
const char *declared_type(enum cell_type type)
{
    static const char *const names[] = {
        [CELL_NULL] = "",     [CELL_INTEGER] = "INTEGER",        [CELL_REAL] = "REAL", [CELL_SHARE] = "REAL SHARE",
        [CELL_TEXT] = "TEXT", [CELL_ADDRESS] = "INTEGER ADDRESS"};
    return names[type];
}

char *declaration_sql(const struct declaration *declaration, const struct runs *runs, const char *table)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "CREATE TABLE \"%w\" (", table);
    for (size_t i = 0; runs && i < runs->key_columns; i++)
        sqlite3_str_appendf(sql, "%s TEXT, ", run_key_names[i]);
    for (size_t i = 0; i < declaration->count; i++) {
        char *name = declaration_name(declaration, runs, i);
        sqlite3_str_appendf(sql, "%s\"%w\" %s%s", i ? ", " : "", name, declared_type(declaration->columns[i].type),
                            declaration->columns[i].meaning ? "" : " HIDDEN");
        free(name);
    }
    sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    if (!text)
        alloc_fail();
    return text;
}

static bool is_declared(sqlite3_stmt *statement, int column, enum cell_type type)
{
    const char *declared = sqlite3_column_decltype(statement, column);
    return declared && !strcmp(declared, declared_type(type));
}

struct cell result_cell(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return cell_null();
    case SQLITE_INTEGER:
        return (is_declared(statement, column, CELL_ADDRESS) ? cell_address
                                                             : cell_integer)(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT: {
        struct cell cell = cell_real(sqlite3_column_double(statement, column));
        if (cell.type == CELL_REAL && is_declared(statement, column, CELL_SHARE))
            cell.type = CELL_SHARE;
        return cell;
    }
    default:
        return cell_text((const char *)sqlite3_column_text(statement, column));
    }
}
