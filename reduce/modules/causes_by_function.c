/* The critical path's cycles by function. */
#include "reduce/analysis/critical_path.h"

static void name_function(const struct analysis *analysis, int64_t pc, struct cell *cells)
{
    cells[0] = cell_function(analysis, pc);
}

static bool count(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    critical_path_tabulate(analysis, name_function, table);
    return true;
}

static const struct table_column columns[] = {COLUMN_FUNCTION, CAUSE_COLUMNS};

static const struct sum_rules rules = CAUSE_RULES(count, "function");

SUMMED_MODULE(causes_by_function, columns, 0, rules, "the critical path by function");
