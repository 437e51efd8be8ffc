#include "reduce/sql/query.h"
#include "reduce/sql/catalog.h"
#include "reduce/sql/edges.h"
#include "reduce/sql/events.h"
#include <stdlib.h>
#include <string.h>

#define MISSING_TABLE "no such table: "
enum { LIMIT_HEAP_MIB = 1024 };

struct query {
    struct runs runs;
    sqlite3 *database;
    sqlite3_stmt *statement;
};

static size_t run_named(const struct runs *runs, sqlite3_value **names)
{
    size_t run = 0;
    for (size_t key = 0; run < runs->count && key < runs->key_columns;) {
        const char *name = (const char *)sqlite3_value_text(names[key]);
        bool same = name && !strcmp(name, run_key(runs, run, key));
        run += !same;
        key = same ? key + 1 : 0;
    }
    return run;
}

/* happens_before(A, B), or in a campaign happens_before(BENCHMARK, MACHINE, A, B). Null if either is null. */
static void happens_before(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct runs *runs = sqlite3_user_data(context);
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(values[i]) == SQLITE_NULL)
            return;
    size_t run = run_named(runs, values);
    struct run_graph *graph = run < runs->count ? runs_enter(runs, run) : NULL;
    struct error err;
    bool leads = false, ok = graph || error_set(&err, "there is no such run");
    int64_t ids[2] = {0};
    for (int i = 0; ok && i < 2; i++) {
        sqlite3_value *value = values[count - 2 + i];
        ids[i] = sqlite3_value_int64(value);
        if (sqlite3_value_type(value) != SQLITE_INTEGER || event_with_id(graph, ids[i]).row == MFIR_NULL)
            ok = error_set(&err, "'%s' is not the id of an event", sqlite3_value_text(value));
    }
    if (ok && edges_lead(graph, ids[0], ids[1], &leads, &err)) {
        sqlite3_result_int(context, leads && ids[0] != ids[1]);
    } else {
        error_prefix(&err, "happens_before");
        sqlite3_result_error(context, err.text, -1);
    }
    if (graph)
        runs_leave(runs, run);
}

/* Anything that would change the database, attach a file or set a pragma is refused. */
static int authorize(void *context, int action, const char *first, const char *second, const char *database,
                     const char *trigger)
{
    (void)context, (void)second, (void)database, (void)trigger;
    /* Connecting a virtual table counts as an update of the schema. */
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
                 action == SQLITE_RECURSIVE || (action == SQLITE_UPDATE && !strcmp(first, "sqlite_master"));
    return reads ? SQLITE_OK : SQLITE_DENY;
}

static bool refuse_change(struct error *err)
{
    return error_set(err, "queries are read-only: the statement must be a SELECT");
}

static bool explain_failure(struct query *query, const char *sql, struct error *err)
{
    if (!runs_status(&query->runs, err))
        return false;
    const char *message = sqlite3_errmsg(query->database);
    int code = sqlite3_errcode(query->database), offset = sql ? sqlite3_error_offset(query->database) : -1;
    if (code == SQLITE_AUTH || strstr(message, "may not be modified"))
        return refuse_change(err);
    if (code == SQLITE_NOMEM)
        return error_set(err, "the query needs more than %d MiB of memory", LIMIT_HEAP_MIB);
    if (offset < 0)
        return error_system(err, code == SQLITE_FULL || code == SQLITE_IOERR ? ERROR_IO : ERROR_INPUT, 0, "SQL: %s",
                            message);
    return error_set(err, "SQL: %s, at character %d: %.*s", message, offset + 1,
                     (int)min_u64(strcspn(sql + offset, "\r\n"), 40), sql + offset);
}

static int prepare_guarded(struct query *query, const char *sql, sqlite3_stmt **statement, const char **rest)
{
    sqlite3_set_authorizer(query->database, authorize, NULL);
    return sqlite3_prepare_v2(query->database, sql, -1, statement, rest);
}

/* A table is made when a statement first misses it, so that only the modules which it names have to run. */
static bool prepare(struct query *query, const char *sql, struct error *err)
{
    const char *rest;
    char *provided = NULL;
    bool ok = true;
    while (ok && prepare_guarded(query, sql, &query->statement, &rest) != SQLITE_OK) {
        const char *message = sqlite3_errmsg(query->database);
        if (strncmp(message, MISSING_TABLE, strlen(MISSING_TABLE)) != 0 ||
            (provided && !strcmp(provided, message + strlen(MISSING_TABLE)))) {
            ok = explain_failure(query, sql, err);
            break;
        }
        free(provided);
        provided = xstrdup(message + strlen(MISSING_TABLE));
        sqlite3_set_authorizer(query->database, NULL, NULL);
        ok = catalog_provide(query->database, &query->runs, provided, err);
    }
    free(provided);
    if (!ok)
        return false;
    if (!query->statement)
        return error_set(err, "the query is empty");
    if (!sqlite3_stmt_readonly(query->statement) || !sqlite3_column_count(query->statement))
        return refuse_change(err);
    sqlite3_stmt *second = NULL;
    ok = prepare_guarded(query, rest, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    return ok || error_set(err, "a query is one statement; WITH names intermediate results");
}

struct query *query_open(const struct query_run *runs, size_t run_count, const char *sql, struct error *err)
{
    struct query *query = xcalloc(1, sizeof *query);
    runs_init(&query->runs, runs, run_count);
    sqlite3_hard_heap_limit64((int64_t)LIMIT_HEAP_MIB << 20);
    /* The empty name is a private database that spills to a temporary file. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ok = sqlite3_open_v2("", &query->database, flags, NULL) == SQLITE_OK &&
              sqlite3_exec(query->database, "PRAGMA cache_size = -32768", NULL, NULL, NULL) == SQLITE_OK &&
              sqlite3_create_function(query->database, "happens_before", 2 + (int)query->runs.key_columns,
                                      SQLITE_UTF8 | SQLITE_DETERMINISTIC, &query->runs, happens_before, NULL,
                                      NULL) == SQLITE_OK;
    /* Otherwise a misspelt column in double quotes would be taken for a string. */
    if (ok)
        sqlite3_db_config(query->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    if (ok ? prepare(query, sql, err) : explain_failure(query, NULL, err))
        return query;
    query_close(query);
    return NULL;
}

/* A join may give two columns one name, which an object in JSON cannot hold. */
static struct table *create_result(sqlite3_stmt *statement)
{
    size_t count = (size_t)sqlite3_column_count(statement);
    struct table_column *columns = xcalloc(count, sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(statement, (int)i);
        size_t earlier = 0;
        for (size_t j = 0; j < i; j++)
            earlier += !strcmp(name, sqlite3_column_name(statement, (int)j));
        columns[i].name = earlier ? xformat("%s:%zu", name, earlier) : xstrdup(name);
    }
    struct table *table = table_create(columns, count);
    for (size_t i = 0; i < count; i++)
        free((char *)columns[i].name);
    free(columns);
    return table;
}

struct table *query_next(struct query *query, size_t limit, bool *last, struct error *err)
{
    struct table *table = create_result(query->statement);
    struct cell *cells = xcalloc(table->column_count, sizeof *cells);
    int status = SQLITE_ROW;
    while (table->row_count < limit && (status = sqlite3_step(query->statement)) == SQLITE_ROW) {
        for (size_t i = 0; i < table->column_count; i++)
            cells[i] = result_cell(query->statement, (int)i);
        table_add_row(table, cells, table->column_count);
    }
    free(cells);
    *last = status == SQLITE_DONE;
    if (!(status == SQLITE_ROW || *last ? runs_status(&query->runs, err) : explain_failure(query, NULL, err))) {
        table_destroy(table);
        return NULL;
    }
    for (size_t i = 0; *last && i < query->runs.notes->note_count; i++)
        table_note(table, "%s", query->runs.notes->notes[i]);
    return table;
}

void query_close(struct query *query)
{
    if (!query)
        return;
    sqlite3_finalize(query->statement);
    sqlite3_close(query->database);
    runs_release(&query->runs);
    free(query);
}
