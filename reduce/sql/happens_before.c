#include "reduce/sql/happens_before.h"
#include "common/numbering.h"
#include "reduce/sql/cursor.h"
#include "reduce/sql/edge_subquery.h"
#include <stdlib.h>
#include <string.h>

enum { LIMIT_VISITED = 1 << 22 };

/* Searches back from `to`, depth first. No edge goes back in time, so nothing earlier than `from` is on a path. */
static bool edges_lead(struct run_graph *graph, int64_t from, int64_t to, bool *leads, struct error *err)
{
    if (!graph->edges)
        graph->edges = run_graph_view(graph, "edges");
    int64_t earliest = event_cycle(graph, event_with_id(graph, from)), *stack = NULL;
    size_t depth = 0, capacity = 0;
    struct numbering visited = {0};
    ARRAY_RESERVE(stack, capacity, 1);
    stack[depth++] = to;
    for (*leads = false; depth && !*leads && visited.count < LIMIT_VISITED;) {
        int64_t id = stack[--depth];
        struct constraint constraints[] = {{EDGES_DST_EVENT, id, id, NULL}, {EDGES_CYCLE, earliest, INT64_MAX, NULL}};
        struct cursor cursor;
        for (cursor_begin(&cursor, graph->edges, constraints, COUNT_OF(constraints)); cursor_next(&cursor);) {
            if (cell_value(tuple_cell(&cursor.tuple, EDGES_DST_EVENT)) != id ||
                cell_value(tuple_cell(&cursor.tuple, EDGES_CYCLE)) < earliest)
                continue;
            int64_t source = cell_value(tuple_cell(&cursor.tuple, EDGES_SRC_EVENT));
            size_t known = visited.count;
            *leads |= source == from;
            if (source != MFIR_NULL && numbering_add(&visited, source) == known) {
                ARRAY_RESERVE(stack, capacity, depth + 1);
                stack[depth++] = source;
            }
        }
    }
    numbering_release(&visited);
    free(stack);
    return *leads || !depth || error_set(err, "more than %d events lie between the two", LIMIT_VISITED);
}

static bool is_named(const struct runs *runs, const struct run *run, sqlite3_value **names)
{
    for (size_t key = 0; key < runs->key_columns; key++) {
        const char *name = (const char *)sqlite3_value_text(names[key]);
        if (!name || strcmp(name, run_key(run, key)) != 0)
            return false;
    }
    return true;
}

/* The one that the arguments before the events name. */
static struct window *find_window(struct runs *runs, sqlite3_value **values, size_t count, struct error *err)
{
    struct run *run = runs->at;
    while (run < runs->at + runs->count && !is_named(runs, run, values))
        run++;
    if (run == runs->at + runs->count || !runs_list_windows(runs, run)) {
        error_format(err, ERROR_INPUT, 0, "there is no such run");
        return NULL;
    }
    bool has_region = count > runs->key_columns;
    for (struct window *window = run->windows; window < run->windows + run->window_count; window++)
        if (has_region ? window->region == sqlite3_value_int64(values[count - 1]) : run->window_count == 1)
            return window;
    if (has_region)
        error_format(err, ERROR_INPUT, 0, "there is no region '%s'", sqlite3_value_text(values[count - 1]));
    else
        error_format(err, ERROR_INPUT, 0, "an event's id counts within one region of %s; call it with (%sregion, A, B)",
                     run->given->directory, runs->key_columns ? "benchmark, machine, " : "");
    return NULL;
}

static void happens_before(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct runs *runs = sqlite3_user_data(context);
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(values[i]) == SQLITE_NULL)
            return;
    struct error err = {0};
    struct window *window = find_window(runs, values, (size_t)count - 2, &err);
    struct run_graph *graph = window ? runs_enter(runs, window) : NULL;
    bool leads = false, ok = graph;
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
        runs_leave(window);
}

bool happens_before_register(sqlite3 *database, struct runs *runs)
{
    bool ok = true;
    for (int regions = 0; ok && regions <= 1; regions++)
        ok = sqlite3_create_function(database, "happens_before", (int)runs->key_columns + regions + 2,
                                     SQLITE_UTF8 | SQLITE_DETERMINISTIC, runs, happens_before, NULL, NULL) == SQLITE_OK;
    return ok;
}
