#include "common/alloc.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"

static struct table *list_modules(void)
{
    static const struct table_column columns[] = {{"module", CELL_TEXT, "its name"},
                                                  {"description", CELL_TEXT, "what its table shows"}};
    struct table *table = table_create(columns, COUNT_OF(columns));
    for (size_t i = 0; i < module_count(); i++)
        TABLE_ROW(table, cell_text(module_at(i)->name), cell_text(module_at(i)->description));
    return table;
}

static bool check_filters(const struct module *module, unsigned given, struct error *err)
{
    unsigned ignored = given & ~(module ? module->filters : 0);
    if (ignored && !module)
        return error_set(err, "a filter needs a MODULE");
    if (ignored)
        return error_set(err, "%s does not take %s; 'microflow query' selects rows of any module's table", module->name,
                         ignored == FILTER_SEQ ? "--seq" : "--function, --pc or --class");
    return true;
}

static bool run(struct invocation *call, struct error *err)
{
    const char *name = invocation_operand(call, 1);
    const struct module *module = name ? module_find(name, err) : NULL;
    if ((name && !module) || !check_filters(module, cli_filters_given(call), err))
        return false;
    struct analysis *analysis = cli_open_run(call, invocation_operand(call, 0), err);
    if (!analysis)
        return false;
    const struct table *whole = module ? analysis_table(analysis, name, err) : NULL;
    size_t top = (size_t)json_get_integer(call->options, "top", INT64_MAX);
    struct table *table = whole ? table_top(whole, top) : module ? NULL : list_modules();
    analysis_close(analysis);
    return cli_print_table(call, table, err);
}

const struct command analyze_command = {
    .name = "analyze",
    .operands = "RUN [MODULE]",
    .summary = "print one module's table, or list the modules",
    .details =
        "The filters apply to symptoms, chain, holders and diagnosis. A figure that the trace cannot give is null.",
    .example = "microflow analyze run tma\n"
               "microflow analyze run symptoms --top 10\n"
               "microflow analyze run chain --function main --format json",
    .options = OPTION_TABLES(filter_options, seq_options, format_options, top_options),
    .run = run,
};
