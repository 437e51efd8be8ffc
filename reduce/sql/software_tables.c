#include "reduce/sql/software_tables.h"
#include <math.h>

static struct cell function_name(const struct software_tables *tables, int64_t row)
{
    return cell_text(row == MFIR_NULL ? NULL : tables->functions[row].name);
}

static struct cell loop_pc(const struct software_tables *tables, int64_t row)
{
    return cell_pc(row == MFIR_NULL ? MFIR_NULL : tables->loops[row].pc);
}

static void list_functions(const struct window *window, struct table *table)
{
    const struct software_tables *tables = software_tables(window->graph->analysis->software);
    for (size_t i = 0; i < tables->function_count; i++) {
        const struct software_function *at = &tables->functions[i];
        TABLE_ROW(table, cell_address(at->pc), cell_address(at->end_pc), cell_text(at->name), cell_text(at->symbol),
                  cell_text(at->module));
    }
}

static void list_calls(const struct window *window, struct table *table)
{
    const struct software_tables *tables = software_tables(window->graph->analysis->software);
    for (size_t i = 0; i < tables->call_count; i++) {
        const struct software_call *at = &tables->calls[i];
        TABLE_ROW(table, cell_address(at->pc), function_name(tables, at->function), cell_pc(at->target_pc),
                  cell_text(at->callee),
                  cell_if(at->count != MFIR_NULL, cell_integer(llround((double)at->count * window->weight))));
    }
}

static void list_blocks(const struct window *window, struct table *table)
{
    const struct software_tables *tables = software_tables(window->graph->analysis->software);
    for (size_t i = 0; i < tables->block_count; i++) {
        const struct software_block *at = &tables->blocks[i];
        TABLE_ROW(table, cell_address(at->pc), cell_address(at->end_pc), function_name(tables, at->function),
                  loop_pc(tables, at->loop));
    }
}

static void list_loops(const struct window *window, struct table *table)
{
    const struct software_tables *tables = software_tables(window->graph->analysis->software);
    for (size_t i = 0; i < tables->loop_count; i++) {
        const struct software_loop *at = &tables->loops[i];
        TABLE_ROW(table, cell_address(at->pc), function_name(tables, at->function), loop_pc(tables, at->parent),
                  cell_integer(at->depth), cell_integer(at->instructions));
    }
}

static void list_sites(const struct window *window, struct table *table)
{
    const struct software_tables *tables = software_tables(window->graph->analysis->software);
    for (size_t i = 0; i < tables->site_count; i++) {
        const struct software_site *at = &tables->sites[i];
        TABLE_ROW(table, cell_integer(run_graph_site_vertex(window->graph, at)), cell_address(at->pc),
                  function_name(tables, at->function),
                  cell_pc(at->block == MFIR_NULL ? MFIR_NULL : tables->blocks[at->block].pc), loop_pc(tables, at->loop),
                  cell_text(at->file), cell_if(at->file, cell_stored(at->line)), cell_text(at->disassembly),
                  cell_text(at->function == MFIR_NULL ? NULL : tables->functions[at->function].module));
    }
}

/* Several regions may touch the same code. A site's last row says most, since nulls come first. */
static void drop_repeats(struct table *table)
{
    struct table *all = table_top(table, SIZE_MAX);
    table_sort(all, table_find_column(all, "block_pc") < 0 ? "pc" : "pc,block_pc");
    table_clear(table);
    for (size_t row = 0; row < all->row_count; row++)
        if (row + 1 == all->row_count || cell_compare(table_get(all, row, "pc"), table_get(all, row + 1, "pc")))
            table_add_row(table, table_row(all, row), all->column_count);
    table_destroy(all);
}

static void add_up_calls(struct table *table)
{
    table_group(table, (size_t)table_find_column(table, "count"));
}

struct listing {
    void (*list)(const struct window *window, struct table *table);
    void (*merge_regions)(struct table *table);
};

static bool fill(const struct computed_table *computed, struct runs *runs, struct run *run, struct table *table)
{
    const struct listing *listing = computed->detail;
    for (struct window *window = run->windows; window < run->windows + run->window_count; window++) {
        if (!runs_enter(runs, window))
            return false;
        listing->list(window, table);
        runs_leave(window);
    }
    if (run->whole) {
        listing->merge_regions(table);
        table_note(table, "%s", run->view->label);
    }
    return true;
}

/* clang-format off */
#define COLUMN_END {"end_pc", CELL_ADDRESS, "first address after it"}
#define COLUMN_LOOP_HEADER {"loop_pc", CELL_ADDRESS, "header of the innermost loop"}
static const struct table_column functions[] = {
    {"pc", CELL_ADDRESS, "its entry"}, COLUMN_END, {"name", CELL_TEXT, "demangled"},
    {"symbol", CELL_TEXT, "as the ELF has it"}, COLUMN_MODULE};
static const struct table_column calls[] = {
    COLUMN_PC, COLUMN_FUNCTION, {"target_pc", CELL_ADDRESS, "where it goes"},
    {"callee", CELL_TEXT, "the function there"}, {"count", CELL_INTEGER, "times that it retired in the trace"}};
static const struct table_column blocks[] = {
    {"pc", CELL_ADDRESS, "its first instruction"}, COLUMN_END, COLUMN_FUNCTION, COLUMN_LOOP_HEADER};
static const struct table_column loops[] = {
    {"pc", CELL_ADDRESS, "its header"}, COLUMN_FUNCTION, {"parent_pc", CELL_ADDRESS, "header of the loop around it"},
    {"depth", CELL_INTEGER, "1 for an outermost loop"}, {"instructions", CELL_INTEGER, "with those of inner loops"}};
static const struct table_column sites[] = {
    {"id", CELL_INTEGER, "the src of its attribution edges"}, COLUMN_PC, COLUMN_FUNCTION,
    {"block_pc", CELL_ADDRESS, "start of its basic block"}, COLUMN_LOOP_HEADER, {"file", CELL_TEXT, "source file"},
    {"line", CELL_INTEGER, "source line"}, {"disassembly", CELL_TEXT, "the instruction"}, COLUMN_MODULE};

#define TABLE(name, merge) {#name, name, COUNT_OF(name), fill, &(const struct listing){list_##name, merge}, NULL}
const struct computed_table software_layer_tables[SOFTWARE_TABLES] = {
    TABLE(functions, drop_repeats), TABLE(calls, add_up_calls), TABLE(blocks, drop_repeats), TABLE(loops, drop_repeats),
    TABLE(sites, drop_repeats)};
/* clang-format on */
