/* Runs of mispredictions that follow each other closely. */
#include "reduce/analysis/epochs.h"

enum { BURST_GAP_CYCLES = 20, LONGEST = 6, ANY_BURST = LONGEST, ROWS };

static const char *const row_names[ROWS] = {"1", "2", "3", "4", "5", "6+", "2+"};

struct count {
    int64_t runs, mispredicts, crossing, fetched;
};

struct bursts {
    const struct analysis *analysis;
    struct count rows[ROWS];
    int64_t length, fetched, last_cycle, function; /* of the open run */
    bool crosses;
};

static void add_run(const struct bursts *bursts, struct count *count)
{
    count->runs++;
    count->mispredicts += bursts->length;
    count->crossing += bursts->crosses ? bursts->length : 0;
    count->fetched += bursts->fetched;
}

static void close_run(struct bursts *bursts)
{
    if (bursts->length)
        add_run(bursts, &bursts->rows[min_i64(bursts->length, LONGEST) - 1]);
    if (bursts->length > 1)
        add_run(bursts, &bursts->rows[ANY_BURST]);
    bursts->length = bursts->fetched = 0;
    bursts->crosses = false;
}

static void count_epoch(void *context, const struct epoch *epoch)
{
    struct bursts *bursts = context;
    int64_t function = analysis_function_pc(bursts->analysis, epoch->pc);
    if (epoch->cycle - bursts->last_cycle >= BURST_GAP_CYCLES)
        close_run(bursts);
    bursts->crosses |= bursts->length && function != bursts->function;
    bursts->length++;
    bursts->fetched += epoch->fetched;
    bursts->last_cycle = epoch->cycle;
    bursts->function = function;
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct bursts bursts = {.analysis = analysis};
    if (!epochs_visit(analysis, table, count_epoch, &bursts))
        return true;
    close_run(&bursts);
    bool functions = software_tables(analysis->software)->function_count > 0;
    int64_t all = bursts.rows[0].mispredicts + bursts.rows[ANY_BURST].mispredicts;
    for (size_t i = 0; i < ROWS; i++) {
        const struct count *row = &bursts.rows[i];
        TABLE_ROW(table, cell_text(row_names[i]), cell_integer(row->runs), cell_integer(row->mispredicts),
                  cell_share(row->mispredicts, all), cell_if(functions, cell_integer(row->crossing)),
                  cell_if(functions, cell_share(row->crossing, row->mispredicts)),
                  cell_if(analysis->info->wrong_path, cell_ratio(row->fetched, row->mispredicts)));
    }
    return true;
}

static const struct table_column columns[] = {
    {"length", CELL_TEXT, "mispredictions in a run; 2+ sums all bursts"},
    {"runs", CELL_INTEGER, "such runs"},
    {"mispredicts", CELL_INTEGER, "mispredictions in them"},
    {"share", CELL_SHARE, "of all mispredictions"},
    {"cross_function", CELL_INTEGER, "mispredictions in runs that span functions"},
    {"cross_function_share", CELL_SHARE, "of the row's mispredictions"},
    {"fetched_per_mispredict", CELL_REAL, "mean length of the wrong path"},
};

MODULE(bursts, columns, 0, run, "mispredictions less than 20 cycles apart, and how many such bursts cross functions");
