#include "reduce/sql/catalog.h"
#include "common/suggest.h"
#include "reduce/sql/software_tables.h"
#include "reduce/sql/virtual.h"
#include <stdlib.h>
#include <string.h>

#define SCHEMA_TABLE "columns"

static const struct table_column schema_columns[] = {{"relation", CELL_TEXT, "a table"},
                                                     {"name", CELL_TEXT, "one of its columns"},
                                                     {"type", CELL_TEXT, "as it is declared"},
                                                     {"meaning", CELL_TEXT, "what it holds"}};

static const struct module *copied_at(size_t index)
{
    return index < SOFTWARE_TABLES                    ? &software_table_modules[index]
           : index < SOFTWARE_TABLES + module_count() ? module_at(index - SOFTWARE_TABLES)
                                                      : NULL;
}

static const struct module *find_copied(const char *name)
{
    size_t index = 0;
    while (copied_at(index) && strcasecmp(copied_at(index)->name, name) != 0)
        index++;
    return copied_at(index);
}

static struct declaration declare_copied(const struct table_column *columns, size_t count)
{
    struct declaration declaration = {0};
    for (const struct table_column *at = columns; at < columns + count; at++)
        declaration_add(&declaration,
                        (struct view_column){at->name, at->type, SEARCH_PLAIN, at->meaning ? at->meaning : ""});
    return declaration;
}

static bool failed(sqlite3 *database, struct error *err)
{
    return error_system(err, ERROR_IO, 0, "SQLite: %s", sqlite3_errmsg(database));
}

/* Creates the table, and prepares the statement that adds a row to it. */
static sqlite3_stmt *create_table(sqlite3 *database, const struct runs *runs, const struct module *module)
{
    struct declaration declaration = declare_copied(module->columns, module->column_count);
    char *create = declaration_sql(&declaration, runs, module->name);
    sqlite3_str *text = sqlite3_str_new(database);
    sqlite3_str_appendf(text, "INSERT INTO \"%w\" VALUES (?", module->name);
    for (size_t i = 1; i < module->column_count + (runs ? runs->key_columns : 0); i++)
        sqlite3_str_appendall(text, ", ?");
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    sqlite3_stmt *insert = NULL;
    if (sql && sqlite3_exec(database, create, NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_prepare_v2(database, sql, -1, &insert, NULL);
    sqlite3_free(sql);
    sqlite3_free(create);
    declaration_release(&declaration);
    return insert;
}

/* The first `bound` parameters keep their values. */
static bool insert_rows(sqlite3_stmt *insert, size_t bound, const struct table *table, struct error *err)
{
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            struct cell cell = table_row(table, row)[i];
            int place = (int)(bound + i + 1);
            if (cell.type == CELL_TEXT)
                sqlite3_bind_text(insert, place, cell.text, -1, SQLITE_TRANSIENT);
            else if (cell.type == CELL_NULL)
                sqlite3_bind_null(insert, place);
            else if (cell.type == CELL_REAL || cell.type == CELL_SHARE)
                sqlite3_bind_double(insert, place, cell.real);
            else
                sqlite3_bind_int64(insert, place, cell.integer);
        }
        if (sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert) != SQLITE_OK)
            return failed(sqlite3_db_handle(insert), err);
    }
    return true;
}

static bool copy_run(sqlite3_stmt *insert, struct runs *runs, size_t run, const struct module *module,
                     struct error *err)
{
    struct run_graph *graph = runs_enter(runs, run);
    if (!graph)
        return runs_status(runs, err);
    struct table *table = table_create(module->columns, module->column_count);
    for (size_t key = 0; key < runs->key_columns; key++)
        sqlite3_bind_text(insert, (int)key + 1, run_key(runs, run, key), -1, SQLITE_STATIC);
    bool ok = module->run(graph->analysis, table, err) && insert_rows(insert, runs->key_columns, table, err);
    runs_note(runs, run, table);
    table_destroy(table);
    runs_leave(runs, run);
    return runs_status(runs, err) && ok;
}

/* ANALYZE tells the planner how small the table is. */
static bool copy_module(sqlite3 *database, struct runs *runs, const struct module *module, struct error *err)
{
    sqlite3_stmt *insert = create_table(database, runs, module);
    bool ok = (insert && sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK) || failed(database, err);
    for (size_t run = 0; ok && run < runs->count; run++)
        ok = copy_run(insert, runs, run, module, err);
    sqlite3_finalize(insert);
    return ok && (sqlite3_exec(database, "COMMIT; ANALYZE", NULL, NULL, NULL) == SQLITE_OK || failed(database, err));
}

/* The keys of an object. An own event whose name is taken shows only in `events`. */
static json_t *list_names(struct runs *runs)
{
    json_t *names = json_object();
    for (size_t i = 0; i < run_graph_fixed_count(); i++)
        json_object_set_new(names, run_graph_fixed_name(i), json_null());
    for (size_t i = 0; copied_at(i); i++)
        json_object_set_new(names, copied_at(i)->name, json_null());
    json_object_set_new(names, SCHEMA_TABLE, json_null());
    struct run_graph *graph;
    for (size_t run = 0; run < runs->count && (graph = runs_enter(runs, run)); runs_leave(runs, run++))
        for (int i = MFIR_FIXED_RELATIONS; i < mfir_relation_count(graph->mfir); i++)
            json_object_set_new(names, mfir_relation(graph->mfir, i)->name, json_null());
    return names;
}

static void describe(struct runs *runs, const char *name, struct table *schema)
{
    const struct module *module = find_copied(name);
    struct declaration declaration =
        module ? declare_copied(module->columns, module->column_count) : (struct declaration){0};
    if (!module)
        virtual_declare(runs, name, &declaration);
    for (size_t key = 0; key < runs->key_columns; key++)
        TABLE_ROW(schema, cell_text(name), cell_text(run_key_names[key]), cell_text(declared_type(CELL_TEXT)),
                  cell_text("names the run"));
    for (size_t i = 0; i < declaration.count; i++) {
        char *column = declaration_name(&declaration, runs, i);
        const char *meaning = declaration.columns[i].meaning;
        TABLE_ROW(schema, cell_text(name), cell_text(column), cell_text(declared_type(declaration.columns[i].type)),
                  cell_text(meaning ? meaning : "another name for id"));
        free(column);
    }
    declaration_release(&declaration);
}

static bool copy_schema(sqlite3 *database, struct runs *runs, struct error *err)
{
    static const struct module module = {SCHEMA_TABLE, .columns = schema_columns,
                                         .column_count = COUNT_OF(schema_columns)};
    struct table *schema = table_create(module.columns, module.column_count);
    json_t *names = list_names(runs);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        if (strcmp(json_object_iter_key(at), SCHEMA_TABLE) != 0)
            describe(runs, json_object_iter_key(at), schema);
    sqlite3_stmt *insert = create_table(database, NULL, &module);
    bool ok = runs_status(runs, err) && (insert ? insert_rows(insert, 0, schema, err) : failed(database, err));
    sqlite3_finalize(insert);
    json_decref(names);
    table_destroy(schema);
    return ok;
}

static bool unknown_table(struct runs *runs, const char *name, struct error *err)
{
    struct suggestion near = {.word = name};
    json_t *names = list_names(runs);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        suggestion_offer(&near, json_object_iter_key(at));
    error_format(err, ERROR_INPUT, 0, "there is no table '%s'%s ('select * from " SCHEMA_TABLE "' lists them all)",
                 name, suggestion_hint(&near));
    json_decref(names);
    return false;
}

bool catalog_provide(sqlite3 *database, struct runs *runs, const char *name, struct error *err)
{
    if (!strcasecmp(name, SCHEMA_TABLE))
        return copy_schema(database, runs, err);
    if (find_copied(name))
        return copy_module(database, runs, find_copied(name), err);
    struct declaration declaration = {0};
    if (virtual_declare(runs, name, &declaration) && declaration.count)
        return virtual_register(database, runs, name, declaration) || failed(database, err);
    declaration_release(&declaration);
    return runs_status(runs, err) && unknown_table(runs, name, err);
}
