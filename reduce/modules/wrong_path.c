/* Wrong-path work by the branch that spawned it. */
#include "reduce/analysis/epochs.h"

enum { MISPREDICTS, FETCHED, DISPATCHED, ISSUED, LOADS, CALLS, COUNTERS };

static void count_epoch(void *tally, const struct epoch *epoch)
{
    int64_t *counters = TALLY(tally, epoch->pc, epoch->cause);
    counters[MISPREDICTS]++;
    counters[FETCHED] += epoch->fetched;
    counters[DISPATCHED] += epoch->dispatched;
    counters[ISSUED] += epoch->issued;
    counters[LOADS] += epoch->loads;
    counters[CALLS] += epoch->calls;
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct tally *tally = tally_create(2, COUNTERS);
    epochs_visit(analysis, table, count_epoch, tally);
    bool known = analysis->info->wrong_path, units = known && mfir_has(analysis->mfir, MFIR_RETIRED, INSN_UNIT);
    bool controls = known && mfir_has(analysis->mfir, MFIR_RETIRED, INSN_CONTROL);
    int64_t all = 0, so_far = 0;
    for (size_t i = 0; i < tally->count; i++) {
        const int64_t *key = tally_key(tally, i), *counters = tally_values(tally, i);
        all += counters[FETCHED];
        TABLE_ROW(table, cell_pc(key[0]), cell_function(analysis, key[0]),
                  cell_text(vocabulary_name(&squash_words, key[1])), cell_integer(counters[MISPREDICTS]),
                  cell_if(known, cell_integer(counters[FETCHED])), cell_if(known, cell_integer(counters[DISPATCHED])),
                  cell_if(known, cell_integer(counters[ISSUED])), cell_if(units, cell_integer(counters[LOADS])),
                  cell_if(controls, cell_integer(counters[CALLS])), cell_null(), cell_null());
    }
    tally_destroy(tally);
    table_sort(table, "-fetched,-mispredicts");
    for (size_t row = 0; known && row < table->row_count; row++) {
        int64_t fetched = table_get(table, row, "fetched").integer;
        struct cell *shares = table_row(table, row) + table_find_column(table, "share");
        shares[0] = cell_share(fetched, all);
        shares[1] = cell_share(so_far += fetched, all);
    }
    return true;
}

static const struct table_column columns[] = {
    {"pc", CELL_ADDRESS, "the mispredicted branch"},
    COLUMN_FUNCTION,
    {"kind", CELL_TEXT, "conditional, indirect, return or btb"},
    {"mispredicts", CELL_INTEGER, "times that it retired mispredicted"},
    {"fetched", CELL_INTEGER, "wrong-path instructions behind it"},
    {"dispatched", CELL_INTEGER, "those that were dispatched"},
    {"issued", CELL_INTEGER, "those that issued"},
    {"loads", CELL_INTEGER, "loads that issued"},
    {"calls", CELL_INTEGER, "calls that were fetched"},
    {"share", CELL_SHARE, "of all that the wrong path fetched"},
    {"cumulative_share", CELL_SHARE, "with the rows above"},
};

MODULE(wrong_path, columns, 0, run, "wrong-path work by the branch that spawned it");
