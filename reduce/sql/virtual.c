#include "reduce/sql/virtual.h"
#include "reduce/sql/plan.h"
#include <stdlib.h>
#include <string.h>

struct source {
    struct runs *runs;
    char *name;
    struct declaration declaration;
};

struct virtual_table {
    sqlite3_vtab base;
    const struct source *source;
};

struct virtual_cursor {
    sqlite3_vtab_cursor base;
    const struct source *source;
    struct constraint wanted[MAX_CONSTRAINTS]; /* on the table's columns; it owns the texts */
    struct constraint pushed[MAX_CONSTRAINTS]; /* on those of the present run's view */
    size_t wanted_count, run;
    struct view *view; /* null while no run is entered */
    struct cursor rows;
};

static int connect_table(sqlite3 *database, void *data, int count, const char *const *words, sqlite3_vtab **made,
                         char **message)
{
    (void)count, (void)words, (void)message;
    const struct source *source = data;
    char *sql = declaration_sql(&source->declaration, source->runs, "x");
    int status = sqlite3_declare_vtab(database, sql);
    sqlite3_free(sql);
    if (status == SQLITE_OK) {
        struct virtual_table *table = xcalloc(1, sizeof *table);
        table->source = source;
        *made = &table->base;
    }
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_search(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const struct source *source = ((struct virtual_table *)base)->source;
    return plan_make(source->runs, &source->declaration, info);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made)
{
    struct virtual_cursor *cursor = xcalloc(1, sizeof *cursor);
    cursor->source = ((struct virtual_table *)base)->source;
    *made = &cursor->base;
    return SQLITE_OK;
}

static void leave_run(struct virtual_cursor *cursor)
{
    if (cursor->view)
        runs_leave(cursor->source->runs, cursor->run);
    cursor->view = NULL;
}

static void reset(struct virtual_cursor *cursor)
{
    leave_run(cursor);
    while (cursor->wanted_count)
        free((char *)cursor->wanted[--cursor->wanted_count].text);
    cursor->run = 0;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    reset((struct virtual_cursor *)base);
    free(base);
    return SQLITE_OK;
}

static bool run_is_wanted(const struct virtual_cursor *cursor)
{
    const struct runs *runs = cursor->source->runs;
    for (const struct constraint *at = cursor->wanted; at < cursor->wanted + cursor->wanted_count; at++)
        if ((size_t)at->column < runs->key_columns && at->text &&
            strcmp(at->text, run_key(runs, cursor->run, (size_t)at->column)) != 0)
            return false;
    return true;
}

static bool begin_view(struct virtual_cursor *cursor, struct view *view)
{
    const struct declaration *declaration = &cursor->source->declaration;
    if (!view->table_columns) {
        view->table_columns = xcalloc(declaration->count, sizeof *view->table_columns);
        for (size_t i = 0; i < declaration->count; i++)
            view->table_columns[i] = view_find_column(view, declaration->columns[i].name);
    }
    size_t count = 0, keys = cursor->source->runs->key_columns;
    for (const struct constraint *at = cursor->wanted; at < cursor->wanted + cursor->wanted_count; at++) {
        if ((size_t)at->column < keys)
            continue;
        cursor->pushed[count] = *at;
        cursor->pushed[count].column = view->table_columns[(size_t)at->column - keys];
        if (cursor->pushed[count++].column < 0)
            return false;
    }
    cursor_begin(&cursor->rows, view, cursor->pushed, count);
    return true;
}

/* Finds the first row in the present run or a later one. */
static int search_runs(struct virtual_cursor *cursor)
{
    struct runs *runs = cursor->source->runs;
    for (; cursor->run < runs->count; cursor->run++) {
        if (!run_is_wanted(cursor))
            continue;
        struct run_graph *graph = runs_enter(runs, cursor->run);
        if (!graph)
            return SQLITE_ERROR;
        struct view *view = run_graph_view(graph, cursor->source->name);
        if (view && begin_view(cursor, view) && cursor_next(&cursor->rows)) {
            cursor->view = view;
            break;
        }
        runs_leave(runs, cursor->run);
    }
    return SQLITE_OK;
}

static int begin_search(sqlite3_vtab_cursor *base, int number, const char *plan, int count, sqlite3_value **values)
{
    (void)number;
    struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    reset(cursor);
    return plan_bind(plan, count, values, cursor->wanted, &cursor->wanted_count) ? search_runs(cursor) : SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    if (cursor_next(&cursor->rows))
        return SQLITE_OK;
    leave_run(cursor);
    cursor->run++;
    return search_runs(cursor);
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return !((struct virtual_cursor *)base)->view;
}

/* A run may be closed while SQLite still holds a value, so only a lone run's text is not copied. */
static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    const struct runs *runs = cursor->source->runs;
    if ((size_t)column < runs->key_columns) {
        sqlite3_result_text(context, run_key(runs, cursor->run, (size_t)column), -1, SQLITE_STATIC);
        return SQLITE_OK;
    }
    struct cell cell = tuple_cell(&cursor->rows.tuple, cursor->view->table_columns[(size_t)column - runs->key_columns]);
    if (cell.type == CELL_TEXT)
        sqlite3_result_text(context, cell.text, -1, runs->count > 1 ? SQLITE_TRANSIENT : SQLITE_STATIC);
    else if (cell.type != CELL_NULL)
        sqlite3_result_int64(context, cell.integer);
    return SQLITE_OK;
}

/* SQLite merges the searches of an OR by this number, so it is the same however the row was found. */
static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct virtual_cursor *cursor = (struct virtual_cursor *)base;
    const struct tuple *tuple = &cursor->rows.tuple;
    *rowid = (tuple->row * VIEW_MOST_SUBQUERIES + (tuple->subquery - cursor->view->subqueries)) *
                 (int64_t)cursor->source->runs->count +
             (int64_t)cursor->run;
    return SQLITE_OK;
}

static const sqlite3_module module = {.xConnect = connect_table,
                                      .xDisconnect = disconnect_table,
                                      .xBestIndex = plan_search,
                                      .xOpen = open_cursor,
                                      .xClose = close_cursor,
                                      .xFilter = begin_search,
                                      .xNext = next_row,
                                      .xEof = at_end,
                                      .xColumn = give_column,
                                      .xRowid = give_rowid};

/* `events` has the parameters of a run's own events as columns. */
static bool is_same_in_every_run(const char *name)
{
    for (size_t i = 0; i < run_graph_fixed_count(); i++)
        if (!strcasecmp(name, run_graph_fixed_name(i)))
            return strcasecmp(name, "events") != 0;
    return false;
}

bool virtual_declare(struct runs *runs, const char *name, struct declaration *declaration)
{
    size_t count = is_same_in_every_run(name) ? 1 : runs->count;
    for (size_t run = 0; run < count; run++) {
        struct run_graph *graph = runs_enter(runs, run);
        if (!graph)
            return false;
        const struct view *view = run_graph_view(graph, name);
        for (size_t i = 0; view && i < view->column_count; i++)
            declaration_add(declaration, view->columns[i]);
        runs_leave(runs, run);
    }
    return true;
}

static void destroy_source(void *data)
{
    struct source *source = data;
    declaration_release(&source->declaration);
    free(source->name);
    free(source);
}

bool virtual_register(sqlite3 *database, struct runs *runs, const char *name, struct declaration declaration)
{
    struct source *source = xmalloc(sizeof *source);
    *source = (struct source){runs, xstrdup(name), declaration};
    return sqlite3_create_module_v2(database, name, &module, source, destroy_source) == SQLITE_OK;
}
