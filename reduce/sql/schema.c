#include "reduce/sql/schema.h"
#include "common/suggest.h"
#include "reduce/sql/run_tables.h"
#include "reduce/sql/view_rows.h"
#include <stdlib.h>
#include <string.h>

#define SCHEMA_TABLE "columns"

static bool find_computed(const char *name, struct computed_table *found)
{
    for (size_t i = 0; i < run_table_count(); i++)
        if (!strcasecmp((*found = run_table_at(i)).name, name))
            return true;
    return false;
}

typedef void graph_visitor(struct run_graph *graph, void *context);

/* The regions of a run all have the same events. */
static bool visit_first_run(struct runs *runs, graph_visitor *visit, void *context, struct error *err)
{
    struct run_graph *graph = runs_list_windows(runs, runs->at) ? runs_enter(runs, runs->at->windows) : NULL;
    if (graph) {
        visit(graph, context);
        runs_leave(runs->at->windows);
    }
    return runs_status(runs, err);
}

/* A campaign's run that cannot be opened is passed over, with the reason in `err`: it fails the query only if its rows
 * are wanted. */
static bool visit_runs(struct runs *runs, graph_visitor *visit, void *context, struct error *err)
{
    if (!runs->key_columns)
        return visit_first_run(runs, visit, context, err);
    bool all = true;
    for (const struct run *run = runs->at; run < runs->at + runs->count; run++) {
        struct runs alone;
        runs_init(&alone, run->given, 1);
        all = visit_first_run(&alone, visit, context, err) && all;
        runs_release(&alone);
    }
    return all;
}

static void add_view_columns(struct run_graph *graph, void *context)
{
    struct sql_table *table = context;
    const struct view *view = run_graph_view(graph, table->name);
    for (size_t i = 0; view && i < view->column_count; i++)
        declaration_add(&table->declaration, ROLE_ROW, view->columns[i]);
}

static void add_window_column(struct sql_table *table, struct schema_scope scope, enum column_role role)
{
    static const struct view_column columns[] = {
        [ROLE_REGION] = {"region", CELL_INTEGER, SEARCH_PLAIN,
                         "the region that it lies in; 1 in a run without regions"},
        [ROLE_WEIGHT] = {"weight", CELL_REAL, SEARCH_PLAIN, "how many rows of the whole run it stands for"},
    };
    struct declaration *declaration = &table->declaration;
    if (!scope.regions && !table->runs->any_whole)
        return;
    declaration_add(declaration, role, columns[role]);
    declaration->columns[declaration->count - 1].hidden = !table->runs->any_whole;
}

static void add_computed_columns(struct sql_table *table, const struct computed_table *computed)
{
    for (const struct table_column *at = computed->columns; at < computed->columns + computed->column_count; at++)
        declaration_add(&table->declaration, ROLE_ROW,
                        (struct view_column){at->name, at->type, SEARCH_PLAIN, at->meaning ? at->meaning : ""});
}

/* False if no run has the view. */
static bool declare_view(struct sql_table *table, struct schema_scope scope)
{
    struct run_graph *blank = run_graph_create_blank();
    bool fixed = run_graph_view(blank, table->name);
    add_view_columns(blank, table);
    run_graph_close(blank);
    if (!fixed || (scope.own_events && !strcasecmp(table->name, "events")))
        visit_runs(table->runs, add_view_columns, table, &(struct error){0});
    if (table->declaration.count == table->declaration.key_count)
        return false;
    add_window_column(table, scope, ROLE_REGION);
    add_window_column(table, scope, ROLE_WEIGHT);
    table->source = &view_rows;
    return true;
}

static bool declare(struct sql_table *table, struct schema_scope scope)
{
    struct computed_table computed;
    for (size_t key = 0; key < table->runs->key_columns; key++)
        declaration_add(&table->declaration, ROLE_RUN_KEY,
                        (struct view_column){run_key_names[key], CELL_TEXT, SEARCH_PLAIN, "names the run"});
    if (!find_computed(table->name, &computed))
        return declare_view(table, scope);
    add_computed_columns(table, &computed);
    if (computed.region)
        add_window_column(table, scope, ROLE_REGION);
    return true;
}

static void add_name(struct table *names, const char *name)
{
    if (strcasecmp(name, SCHEMA_TABLE) != 0 && table_lookup(names, "name", name, "name").type == CELL_NULL)
        TABLE_ROW(names, cell_text(name));
}

static void add_own_names(struct run_graph *graph, void *names)
{
    for (int i = MFIR_FIXED_RELATIONS; i < run_graph_relation_count(graph); i++)
        add_name(names, run_graph_relation(graph, i)->name);
}

/* Of the tables that `columns` describes. An own event whose name is taken shows only in `events`. */
static struct table *list_names(struct runs *runs, bool *sound, struct error *err)
{
    struct table *names = table_create(&(struct table_column){.name = "name", .type = CELL_TEXT}, 1);
    for (size_t i = 0; i < run_graph_fixed_count(); i++)
        add_name(names, run_graph_fixed_name(i));
    for (size_t i = 0; i < run_table_count(); i++)
        add_name(names, run_table_at(i).name);
    *sound = visit_runs(runs, add_own_names, names, err);
    return names;
}

static bool describe_tables(const struct computed_table *computed, struct runs *runs, struct run *run,
                            struct table *rows)
{
    (void)computed, (void)run;
    bool sound;
    struct table *names = list_names(runs, &sound, &runs->err);
    for (size_t i = 0; sound && i < names->row_count; i++) {
        struct sql_table table = {(char *)table_row(names, i)->text, .runs = runs};
        declare(&table, (struct schema_scope){.own_events = true});
        for (size_t j = 0; j < table.declaration.count; j++) {
            const struct declared_column *column = &table.declaration.columns[j];
            TABLE_ROW(rows, cell_text(table.name), cell_text(column->name), cell_text(declared_type(column->type)),
                      cell_text(column->meaning));
        }
        declaration_release(&table.declaration);
    }
    table_destroy(names);
    runs->failed |= !sound;
    return sound;
}

static bool unknown_table(const struct sql_table *table, struct error *err)
{
    bool sound;
    struct suggestion near = {.word = table->name};
    struct table *names = list_names(table->runs, &sound, err);
    for (size_t i = 0; i < names->row_count; i++)
        suggestion_offer(&near, table_row(names, i)->text);
    suggestion_offer(&near, SCHEMA_TABLE);
    if (sound)
        error_format(err, ERROR_INPUT, 0, "there is no table '%s'%s ('select * from " SCHEMA_TABLE "' lists them all)",
                     table->name, suggestion_hint(&near));
    else
        error_prefix(err, "no run that can be read has a table '%s'%s", table->name, suggestion_hint(&near));
    table_destroy(names);
    return false;
}

bool schema_define(struct sql_table *table, struct schema_scope scope, struct error *err)
{
    static const struct table_column schema_columns[] = {{"relation", CELL_TEXT, "a table"},
                                                         {"name", CELL_TEXT, "one of its columns"},
                                                         {"type", CELL_TEXT, "as it is declared"},
                                                         {"meaning", CELL_TEXT, "what it holds"}};
    struct computed_table computed = {SCHEMA_TABLE, schema_columns, COUNT_OF(schema_columns), .fill = describe_tables};
    bool describes = !strcasecmp(table->name, SCHEMA_TABLE);
    if (describes)
        add_computed_columns(table, &computed);
    else if (!declare(table, scope))
        return unknown_table(table, err);
    if (describes || find_computed(table->name, &computed))
        computed_rows_attach(table, computed);
    return true;
}
