/* Mispredictions by function, against the instructions that retired there. */
#include "reduce/analysis/epochs.h"
#include "reduce/analysis/retirements.h"

enum { RETIRED, MISPREDICTS, BRANCHES, COUNTERS };

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    if (epochs_lacking(analysis, table))
        return true;
    const struct tally *retired = retirements_by_pc(analysis);
    struct tally *functions = tally_create(1, COUNTERS);
    for (size_t i = 0; i < retired->count; i++) {
        const int64_t *own = tally_values(retired, i);
        int64_t *sums = TALLY(functions, analysis_function_pc(analysis, *tally_key(retired, i)));
        sums[RETIRED] += own[RETIREMENTS_ALL];
        sums[MISPREDICTS] += own[RETIREMENTS_MISPREDICTED];
        sums[BRANCHES] += own[RETIREMENTS_MISPREDICTED] > 0;
    }
    for (size_t i = 0; i < functions->count; i++) {
        const int64_t pc = *tally_key(functions, i), *sums = tally_values(functions, i);
        if (sums[MISPREDICTS])
            TABLE_ROW(table, cell_pc(pc), cell_function(analysis, pc), cell_integer(sums[RETIRED]),
                      cell_integer(sums[MISPREDICTS]), cell_integer(sums[BRANCHES]),
                      cell_ratio(1000 * sums[MISPREDICTS], sums[RETIRED]));
    }
    tally_destroy(functions);
    table_sort(table, "-mispredicts");
    return true;
}

static const struct table_column columns[] = {
    {"pc", CELL_ADDRESS, "the function's first address"},
    COLUMN_FUNCTION,
    {"instructions", CELL_INTEGER, "retired in it"},
    {"mispredicts", CELL_INTEGER, "its branches that retired mispredicted"},
    {"branches", CELL_INTEGER, "different addresses among those"},
    {"mpki", CELL_REAL, "mispredictions for each 1,000 of its instructions"},
};

MODULE(mispredict_density, columns, 0, run, "mispredictions for each 1,000 instructions, by function");
