#include "reduce/sql/run_tables.h"
#include "common/json.h"
#include "reduce/analysis/notes.h"
#include "reduce/modules/registry.h"
#include "reduce/sql/software_tables.h"

static bool fill_runs(const struct computed_table *computed, struct runs *runs, struct run *run, struct table *table)
{
    (void)computed;
    int64_t dropped = 0;
    for (struct window *window = run->windows; window < run->windows + run->window_count; window++) {
        struct run_graph *graph = runs_enter(runs, window);
        if (!graph)
            return false;
        const struct mfir_info *info = graph->info;
        dropped += info->dropped;
        if (window == run->windows + run->window_count - 1)
            TABLE_ROW(table, cell_text(info->source), cell_text(json_get_text(info->description, "status", NULL)),
                      cell_if(!run->whole, cell_integer(info->start_cycle)),
                      cell_if(!run->whole, cell_integer(info->end_cycle)),
                      cell_integer(run->whole ? run->view->cycles : info->end_cycle - info->start_cycle),
                      cell_integer(info->width), cell_integer(dropped), cell_text(info->instruction_set),
                      cell_integer(info->micro_ops), cell_integer(info->wrong_path_inferred));
        runs_leave(window);
    }
    if (run->whole)
        table_note(table, "%s", run->view->label);
    return true;
}

static bool fill_regions(const struct computed_table *computed, struct runs *runs, struct run *run, struct table *table)
{
    (void)computed;
    for (struct window *window = run->windows; window < run->windows + run->window_count; window++) {
        struct run_graph *graph = runs_enter(runs, window);
        if (!graph)
            return false;
        const struct mfir_info *info = graph->info;
        const struct run_region *region = window->of_whole;
        TABLE_ROW(table, cell_integer(window->region), cell_real(window->weight),
                  (struct cell){CELL_SHARE, .real = region ? region->share : 1},
                  region ? cell_integer(region->interval) : cell_null(), cell_integer(info->start_cycle),
                  cell_integer(info->end_cycle), cell_integer(info->end_cycle - info->start_cycle));
        runs_leave(window);
    }
    return true;
}

/* clang-format off */
#define COLUMN_START {"start_cycle", CELL_INTEGER, "first cycle of the window"}
#define COLUMN_END {"end_cycle", CELL_INTEGER, "first cycle after it"}
static const struct table_column run_columns[] = {
    {"source", CELL_TEXT, "the core, log format or simulator"}, {"status", CELL_TEXT, "how the simulation ended"},
    COLUMN_START, COLUMN_END, {"cycles", CELL_INTEGER, "its length; of a run with regions, the whole's estimate"},
    {"width", CELL_INTEGER, "dispatch slots in a cycle"}, {"dropped", CELL_INTEGER, "events that a lossy queue lost"},
    {"instruction_set", CELL_TEXT, "x86-64 or rv64gc; null if the trace does not say"},
    {"micro_ops", CELL_INTEGER, "1 if an instruction may have several rows, one for each of its micro-ops"},
    {"wrong_path_inferred", CELL_INTEGER, "1 if the wrong path was rebuilt from the code, and not executed"}};
static const struct table_column region_columns[] = {
    {"region", CELL_INTEGER, "from 1, in program order"},
    {"weight", CELL_REAL, "the factor by which its counts enter the whole run's"},
    {"share", CELL_SHARE, "of the whole run's cycles"}, {"interval", CELL_INTEGER, "its place in the program, from 0"},
    COLUMN_START, COLUMN_END, {"cycles", CELL_INTEGER, "its length"}};
/* clang-format on */

static const struct computed_table window_tables[] = {
    {"runs", run_columns, COUNT_OF(run_columns), .fill = fill_runs},
    {"regions", region_columns, COUNT_OF(region_columns), .fill = fill_regions},
};

/* A whole's view keeps a region open and every table that it has made, so each use has one of its own. */
static struct run_view *open_view(struct runs *runs, struct run *run)
{
    struct error err;
    if (!run->whole) {
        struct run_graph *graph = runs_enter(runs, run->windows);
        return graph ? run_view_of_analysis(graph->analysis) : NULL;
    }
    struct run_view *view = run_view_open(run->given->directory, 0, NULL, &err);
    if (!view)
        runs_fail(runs, run, &err);
    return view;
}

static void close_view(struct run *run, struct run_view *view)
{
    run_view_close(view);
    if (!run->whole)
        runs_leave(run->windows);
}

static bool fill_module(const struct computed_table *computed, struct runs *runs, struct run *run, struct table *table)
{
    struct error err;
    struct run_view *view = open_view(runs, run);
    if (!view)
        return false;
    const struct table *made = run_view_table(view, computed->detail, &err);
    for (size_t row = 0; made && row < made->row_count; row++)
        table_add_row(table, table_row(made, row), made->column_count);
    if (made)
        notes_copy(table, made);
    bool ok = made || runs_fail(runs, run, &err);
    close_view(run, view);
    return ok;
}

static int64_t chosen_region(const struct computed_table *computed, struct runs *runs, struct run *run)
{
    const struct module *module = computed->detail;
    struct region_choice choice = {0};
    struct error err;
    if (!run->whole)
        return run->windows->region;
    struct run_view *view = open_view(runs, run);
    if (view && !module->rules->choose(view, &choice, &err))
        runs_fail(runs, run, &err);
    run_view_close(view);
    return (int64_t)choice.number;
}

size_t run_table_count(void)
{
    return SOFTWARE_TABLES + COUNT_OF(window_tables) + module_count();
}

struct computed_table run_table_at(size_t index)
{
    if (index < SOFTWARE_TABLES)
        return software_layer_tables[index];
    if (index < SOFTWARE_TABLES + COUNT_OF(window_tables))
        return window_tables[index - SOFTWARE_TABLES];
    const struct module *module = module_at(index - SOFTWARE_TABLES - COUNT_OF(window_tables));
    return (struct computed_table){
        module->name, module->columns, module->column_count,
        fill_module,  module,          module->rules && module->rules->choose ? chosen_region : NULL};
}
