/* Runs of mispredictions that follow each other closely. */
#include "reduce/analysis/epochs.h"
#include "reduce/analysis/weighting.h"

enum { BURST_GAP_CYCLES = 20, LONGEST = 6, ANY_BURST = LONGEST, ROWS };

static const char *const row_names[ROWS] = {"1", "2", "3", "4", "5", "6+", "2+"};

struct count {
    int64_t runs, mispredicts, crossing, fetched;
};

struct bursts {
    const struct analysis *analysis;
    int64_t weight;                     /* of that region */
    bool marked, functions, wrong_path; /* what any region's trace records */
    struct count rows[ROWS];
    int64_t length, fetched, last_cycle, function; /* of the open run */
    bool crosses;
};

static void add_run(const struct bursts *bursts, struct count *count)
{
    count->runs += bursts->weight;
    count->mispredicts += bursts->weight * bursts->length;
    count->crossing += bursts->crosses ? bursts->weight * bursts->length : 0;
    count->fetched += bursts->weight * bursts->fetched;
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

static bool add_region(void *context, struct analysis *analysis, const struct run_region *region, struct table *table,
                       struct error *err)
{
    (void)err;
    struct bursts *bursts = context;
    bursts->analysis = analysis;
    bursts->weight = region->weight;
    bursts->marked |= epochs_visit(analysis, table, count_epoch, bursts);
    bursts->functions |= software_tables(analysis->software)->function_count > 0;
    bursts->wrong_path |= analysis->info->wrong_path;
    close_run(bursts);
    return true;
}

/* `sums` runs through the rows; the row of all bursts starts it again from that of single mispredictions. */
static void add_row(const struct bursts *bursts, size_t index, struct scale scale, struct count *sums,
                    struct table *table)
{
    const struct count *row = &bursts->rows[index];
    int64_t all = bursts->rows[0].mispredicts + bursts->rows[ANY_BURST].mispredicts;
    if (index == ANY_BURST)
        *sums = bursts->rows[0];
    int64_t runs = scale_part(scale, &sums->runs, row->runs);
    int64_t mispredicts = scale_part(scale, &sums->mispredicts, row->mispredicts);
    int64_t crossing = scale_part(scale, &sums->crossing, row->crossing);
    TABLE_ROW(table, cell_text(row_names[index]), cell_integer(runs), cell_integer(mispredicts),
              cell_share(row->mispredicts, all), cell_if(bursts->functions, cell_integer(crossing)),
              cell_if(bursts->functions, cell_share(row->crossing, row->mispredicts)),
              cell_if(bursts->wrong_path, cell_ratio(row->fetched, row->mispredicts)));
}

static bool derive(struct run_view *view, struct table *table, struct error *err)
{
    struct bursts bursts = {0};
    struct count sums = {0};
    if (!run_view_visit(view, add_region, &bursts, table, err))
        return false;
    for (size_t i = 0; bursts.marked && i < ROWS; i++)
        add_row(&bursts, i, view->scale, &sums, table);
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

DERIVED_MODULE(bursts, columns, 0, derive,
               "mispredictions less than 20 cycles apart, and how many such bursts cross functions");
