/* Mispredictions by function, against the instructions that retired there. */
#include "reduce/analysis/epochs.h"
#include "reduce/analysis/retirements.h"

enum { RETIRED, MISPREDICTS, BRANCHES, COUNTERS };

static struct tally *sum_by_function(const struct tally *retired)
{
    struct tally *functions = tally_create(1, COUNTERS);
    for (size_t i = 0; i < retired->count; i++) {
        const int64_t *own = tally_values(retired, i);
        int64_t *sums = TALLY(functions, own[RETIREMENTS_FUNCTION]);
        sums[RETIRED] += own[RETIREMENTS_INSTRUCTIONS];
        sums[MISPREDICTS] += own[RETIREMENTS_MISPREDICTED];
        sums[BRANCHES] += own[RETIREMENTS_MISPREDICTED] > 0;
    }
    return functions;
}

static bool add_function(struct run_view *view, int64_t pc, const int64_t *sums, struct table *table, struct error *err)
{
    const struct analysis *analysis = run_view_locate(view, pc, err);
    if (analysis)
        TABLE_ROW(table, cell_pc(pc), cell_function(analysis, pc),
                  cell_integer(scale_count(view->scale, sums[RETIRED])),
                  cell_integer(scale_count(view->scale, sums[MISPREDICTS])), cell_integer(sums[BRANCHES]),
                  cell_ratio(1000 * sums[MISPREDICTS], sums[RETIRED]), cell_module(analysis, pc));
    return analysis;
}

static bool derive(struct run_view *view, struct table *table, struct error *err)
{
    const struct analysis *any = run_view_analysis(view, 1, err);
    if (!any || epochs_lacking(any, table))
        return any;
    const struct tally *retired = retirements_by_pc(view, err);
    if (!retired)
        return false;
    struct tally *functions = sum_by_function(retired);
    bool ok = true;
    for (size_t i = 0; ok && i < functions->count; i++)
        if (tally_values(functions, i)[MISPREDICTS])
            ok = add_function(view, *tally_key(functions, i), tally_values(functions, i), table, err);
    tally_destroy(functions);
    table_sort(table, "-mispredicts");
    return ok;
}

static const struct table_column columns[] = {
    {"pc", CELL_ADDRESS, "the function's first address"},
    COLUMN_FUNCTION,
    {"instructions", CELL_INTEGER, "retired in it"},
    {"mispredicts", CELL_INTEGER, "its branches that retired mispredicted"},
    {"branches", CELL_INTEGER, "different addresses among those"},
    {"mpki", CELL_REAL, "mispredictions for each 1,000 of its instructions"},
    COLUMN_MODULE,
};

DERIVED_MODULE(mispredict_density, columns, 0, derive, "mispredictions for each 1,000 instructions, by function");
