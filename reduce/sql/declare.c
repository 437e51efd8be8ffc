#include "reduce/sql/declare.h"
#include <stdlib.h>
#include <string.h>

void declaration_add(struct declaration *declaration, enum column_role role, struct view_column column)
{
    size_t clashes = 0;
    for (size_t i = 0; i < declaration->count; i++) {
        const struct declared_column *at = &declaration->columns[i];
        if (at->role == role && !strcmp(at->own_name, column.name))
            return;
        clashes += !strcasecmp(at->own_name, column.name);
    }
    char *name = xformat("%s%*s", column.name, (int)clashes, "");
    memset(name + strlen(column.name), '_', clashes);
    ARRAY_RESERVE(declaration->columns, declaration->capacity, declaration->count + 1);
    declaration->columns[declaration->count++] = (struct declared_column){
        name,           xstrdup(column.name), xstrdup(column.meaning ? column.meaning : "another name for id"),
        column.type,    column.search,        role,
        !column.meaning};
    declaration->key_count += role == ROLE_RUN_KEY;
}

void declaration_release(struct declaration *declaration)
{
    for (size_t i = 0; i < declaration->count; i++) {
        free(declaration->columns[i].name);
        free(declaration->columns[i].own_name);
        free(declaration->columns[i].meaning);
    }
    free(declaration->columns);
}

/* SQLite hands a column's declared type on to the result, which is how an address is known there. */
const char *declared_type(enum cell_type type)
{
    static const char *const names[] = {
        [CELL_NULL] = "",     [CELL_INTEGER] = "INTEGER",        [CELL_REAL] = "REAL", [CELL_SHARE] = "REAL SHARE",
        [CELL_TEXT] = "TEXT", [CELL_ADDRESS] = "INTEGER ADDRESS"};
    return names[type];
}

char *declaration_sql(const struct declaration *declaration)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "CREATE TABLE x (");
    for (size_t i = 0; i < declaration->count; i++) {
        const struct declared_column *column = &declaration->columns[i];
        sqlite3_str_appendf(sql, "%s\"%w\" %s%s", i ? ", " : "", column->name, declared_type(column->type),
                            column->hidden ? " HIDDEN" : "");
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
