/* Wrong-path work by the branch that spawned it. */
#include "reduce/analysis/epochs.h"
#include "reduce/analysis/weighting.h"

enum { MISPREDICTS, FETCHED, DISPATCHED, ISSUED, LOADS, CALLS, MICRO_OPS, COUNTERS };

static void count_epoch(void *tally, const struct epoch *epoch)
{
    int64_t *counters = TALLY(tally, epoch->pc, epoch->cause);
    counters[MISPREDICTS]++;
    counters[FETCHED] += epoch->fetched;
    counters[DISPATCHED] += epoch->dispatched;
    counters[ISSUED] += epoch->issued;
    counters[LOADS] += epoch->loads;
    counters[CALLS] += epoch->calls;
    counters[MICRO_OPS] += epoch->micro_ops;
}

static bool count(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct tally *tally = tally_create(2, COUNTERS);
    epochs_visit(analysis, table, count_epoch, tally);
    bool known = analysis->info->wrong_path, units = known && mfir_has(analysis->mfir, MFIR_RETIRED, INSN_UNIT);
    bool controls = known && mfir_has(analysis->mfir, MFIR_RETIRED, INSN_CONTROL);
    for (size_t i = 0; i < tally->count; i++) {
        const int64_t *key = tally_key(tally, i), *counters = tally_values(tally, i);
        TABLE_ROW(table, cell_pc(key[0]), cell_function(analysis, key[0]),
                  cell_text(vocabulary_name(&squash_words, key[1])), cell_integer(counters[MISPREDICTS]),
                  cell_if(known, cell_integer(counters[FETCHED])), cell_if(known, cell_integer(counters[DISPATCHED])),
                  cell_if(known, cell_integer(counters[ISSUED])), cell_if(units, cell_integer(counters[LOADS])),
                  cell_if(controls, cell_integer(counters[CALLS])), cell_null(), cell_null(),
                  cell_if(known && analysis->info->micro_ops, cell_integer(counters[MICRO_OPS])));
    }
    tally_destroy(tally);
    return true;
}

static void share_of_fetched(const struct run_view *view, struct table *table)
{
    (void)view;
    int64_t all = 0, so_far = 0;
    for (size_t row = 0; row < table->row_count; row++)
        all += table_get(table, row, "fetched").integer;
    share_rows(table, "fetched", all);
    for (size_t row = 0; row < table->row_count; row++) {
        so_far += table_get(table, row, "fetched").integer;
        table_row(table, row)[table_find_column(table, "cumulative_share")] = cell_share(so_far, all);
    }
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
    {"micro_ops", CELL_INTEGER, "those of the fetched instructions; null if the run has no micro-ops"},
};

static const struct sum_rules rules = {count, .keys = "pc,function,kind",
                                       .sums = "mispredicts,fetched,dispatched,issued,loads,calls,micro_ops",
                                       .order = "-fetched,-mispredicts", .finish = share_of_fetched};

SUMMED_MODULE(wrong_path, columns, 0, rules, "wrong-path work by the branch that spawned it");
