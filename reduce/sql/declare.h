/* Columns and values as SQLite sees them. */
#ifndef REDUCE_SQL_DECLARE_H
#define REDUCE_SQL_DECLARE_H

#include "reduce/sql/runs.h"
#include "reduce/sql/view.h"
#include <sqlite3.h>

/* The columns of one SQL table, after those that name the run. It owns the names. */
struct declaration {
    struct view_column *columns;
    size_t count, capacity;
};

/* Does nothing if there is a column of that name. */
void declaration_add(struct declaration *declaration, struct view_column column);
void declaration_release(struct declaration *declaration);
/* The name in SQL, which ignores case: one that would clash ends in underscores. The caller frees it. */
char *declaration_name(const struct declaration *declaration, const struct runs *runs, size_t column);
/* CREATE TABLE, for sqlite3_free. `runs` is null for a table that belongs to no run. */
char *declaration_sql(const struct declaration *declaration, const struct runs *runs, const char *table);

const char *declared_type(enum cell_type type);
/* A value of a result. Text lasts until the statement's next step. */
struct cell result_cell(sqlite3_stmt *statement, int column);

#endif
