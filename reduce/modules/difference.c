#include "reduce/modules/difference.h"
#include "reduce/analysis/analysis.h"
#include "reduce/modules/registry.h"
#include <inttypes.h>
#include <stdlib.h>

enum { CAUSE, FUNCTION, BEFORE, AFTER, CHANGE, MAGNITUDE };

static const struct table_column columns[] = {
    {"cause", CELL_TEXT, "what the cycles were spent on"}, COLUMN_FUNCTION,
    {"cycles_before", CELL_INTEGER, "in the first run"},   {"cycles_after", CELL_INTEGER, "in the second run"},
    {"change", CELL_INTEGER, "the second less the first"}, {"magnitude", CELL_INTEGER, "the change without its sign"},
};

static bool add_run(struct table *table, struct run_view *view, bool second, struct error *err)
{
    const struct table *causes = run_view_table(view, &causes_by_function_module, err);
    if (!causes)
        return false;
    for (size_t row = 0; row < causes->row_count; row++) {
        int64_t cycles = table_get(causes, row, "cycles").integer;
        TABLE_ROW(table, table_get(causes, row, "cause"), table_get(causes, row, "function"),
                  cell_integer(second ? 0 : cycles), cell_integer(second ? cycles : 0),
                  cell_integer(second ? cycles : -cycles), cell_null());
    }
    if (view->region)
        table_note(table, "%s run: %s", second ? "second" : "first", view->label);
    for (size_t i = 0; i < causes->note_count; i++)
        table_note(table, "%s run: %s", second ? "second" : "first", causes->notes[i]);
    return true;
}

static int64_t measured_instructions(struct run_view *view, struct error *err)
{
    return view->whole ? view->regions.instructions
                       : retired_instructions_in_window(run_view_analysis(view, 0, err)->mfir);
}

struct table *difference_table(struct run_view *before, struct run_view *after, struct error *err)
{
    struct table *table = table_create(columns, COUNT_OF(columns)), *result = NULL;
    int64_t first = measured_instructions(before, err), second = measured_instructions(after, err);
    if (add_run(table, before, false, err) && add_run(table, after, true, err)) {
        if (first != second)
            table_note(table, "the runs did different work: %" PRId64 " and %" PRId64 " instructions", first, second);
        int64_t was = before->cycles, is = after->cycles;
        table_note(table, "%" PRId64 " cycles became %" PRId64 ", a change of %+" PRId64, was, is, is - was);
        table_group(table, BEFORE);
        for (size_t row = 0; row < table->row_count; row++)
            table_row(table, row)[MAGNITUDE] = cell_integer(llabs(table_row(table, row)[CHANGE].integer));
        table_sort(table, "-magnitude");
        result = table_select(table, "cause,function,cycles_before,cycles_after,change", SIZE_MAX);
    }
    table_destroy(table);
    return result;
}
