#include "reduce/sql/software_tables.h"
#include "common/json.h"
#include "reduce/sql/run_graph.h"

static struct cell function_name(const struct software_tables *tables, int64_t row)
{
    return cell_text(row == MFIR_NULL ? NULL : tables->functions[row].name);
}

static struct cell loop_pc(const struct software_tables *tables, int64_t row)
{
    return cell_pc(row == MFIR_NULL ? MFIR_NULL : tables->loops[row].pc);
}

static bool list_functions(struct analysis *analysis, struct table *table, struct error *err)
{
    const struct software_tables *tables = software_tables(analysis->software);
    for (const struct software_function *at = tables->functions; table->row_count < tables->function_count; at++)
        TABLE_ROW(table, cell_address(at->pc), cell_address(at->end_pc), cell_text(at->name), cell_text(at->symbol));
    return mfir_status(analysis->mfir, err);
}

static bool list_calls(struct analysis *analysis, struct table *table, struct error *err)
{
    const struct software_tables *tables = software_tables(analysis->software);
    for (const struct software_call *at = tables->calls; table->row_count < tables->call_count; at++)
        TABLE_ROW(table, cell_address(at->pc), function_name(tables, at->function), cell_pc(at->target_pc),
                  cell_text(at->callee), cell_stored(at->count));
    return mfir_status(analysis->mfir, err);
}

static bool list_blocks(struct analysis *analysis, struct table *table, struct error *err)
{
    const struct software_tables *tables = software_tables(analysis->software);
    for (const struct software_block *at = tables->blocks; table->row_count < tables->block_count; at++)
        TABLE_ROW(table, cell_address(at->pc), cell_address(at->end_pc), function_name(tables, at->function),
                  loop_pc(tables, at->loop));
    return mfir_status(analysis->mfir, err);
}

static bool list_loops(struct analysis *analysis, struct table *table, struct error *err)
{
    const struct software_tables *tables = software_tables(analysis->software);
    for (const struct software_loop *at = tables->loops; table->row_count < tables->loop_count; at++)
        TABLE_ROW(table, cell_address(at->pc), function_name(tables, at->function), loop_pc(tables, at->parent),
                  cell_integer(at->depth), cell_integer(at->instructions));
    return mfir_status(analysis->mfir, err);
}

static bool list_sites(struct analysis *analysis, struct table *table, struct error *err)
{
    const struct software_tables *tables = software_tables(analysis->software);
    for (const struct software_site *at = tables->sites; table->row_count < tables->site_count; at++)
        TABLE_ROW(table, cell_integer(site_vertex(at - tables->sites)), cell_address(at->pc),
                  function_name(tables, at->function),
                  cell_pc(at->block == MFIR_NULL ? MFIR_NULL : tables->blocks[at->block].pc), loop_pc(tables, at->loop),
                  cell_text(at->file), cell_if(at->file, cell_stored(at->line)), cell_text(at->disassembly));
    return mfir_status(analysis->mfir, err);
}

static bool list_run(struct analysis *analysis, struct table *table, struct error *err)
{
    const struct mfir_info *info = analysis->info;
    TABLE_ROW(table, cell_text(info->source), cell_text(json_get_text(info->description, "status", NULL)),
              cell_integer(info->start_cycle), cell_integer(info->end_cycle),
              cell_integer(info->end_cycle - info->start_cycle), cell_integer(info->width),
              cell_integer(info->dropped));
    return mfir_status(analysis->mfir, err);
}

/* clang-format off */
#define COLUMN_END {"end_pc", CELL_ADDRESS, "first address after it"}
#define COLUMN_LOOP_HEADER {"loop_pc", CELL_ADDRESS, "header of the innermost loop"}
static const struct table_column functions[] = {
    {"pc", CELL_ADDRESS, "its entry"}, COLUMN_END, {"name", CELL_TEXT, "demangled"},
    {"symbol", CELL_TEXT, "as the ELF has it"}};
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
    {"line", CELL_INTEGER, "source line"}, {"disassembly", CELL_TEXT, "the instruction"}};
static const struct table_column runs[] = {
    {"source", CELL_TEXT, "the core, log format or simulator"}, {"status", CELL_TEXT, "how the simulation ended"},
    {"start_cycle", CELL_INTEGER, "first cycle of the window"}, {"end_cycle", CELL_INTEGER, "first cycle after it"},
    {"cycles", CELL_INTEGER, "its length"}, {"width", CELL_INTEGER, "dispatch slots in a cycle"},
    {"dropped", CELL_INTEGER, "events that a lossy queue lost"}};

#define TABLE(name, list, description) {#name, description, name, COUNT_OF(name), 0, list}
const struct module software_table_modules[SOFTWARE_TABLES] = {
    TABLE(functions, list_functions, "the functions that the trace touches"),
    TABLE(calls, list_calls, "their calls"),
    TABLE(blocks, list_blocks, "their basic blocks"),
    TABLE(loops, list_loops, "their natural loops"),
    TABLE(sites, list_sites, "their static instructions"),
    TABLE(runs, list_run, "the run's window")};
/* clang-format on */
