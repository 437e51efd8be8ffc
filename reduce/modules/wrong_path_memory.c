/* What the wrong path took from the memory system, and what that did to the right path. */
#include "common/numbering.h"
#include "reduce/analysis/weighting.h"
#include <stdlib.h>

struct use {
    int64_t requests, cycles, wrong_requests, wrong_cycles, outlived, cycles_after_squash, delayed, evicted;
};

struct usage {
    struct analysis *analysis;
    struct use levels[LEVEL_DRAM + 1];
    struct numbering wrong; /* the wrong path's requests; a request ends before any that it delays or evicts for */
};

static bool is_wrong(const struct usage *usage, int64_t flow)
{
    return flow != MFIR_NULL && numbering_find(&usage->wrong, flow) != NUMBERING_NONE;
}

static void count_request(struct usage *usage, const int64_t *const *column, size_t i)
{
    int64_t level = column[REQUESTS_CACHE][i], acquire = column[REQUESTS_ACQUIRE][i];
    if (level <= LEVEL_L1I || level > LEVEL_DRAM || acquire == MFIR_NULL)
        return;
    int64_t squash = instruction_wrong_path_until(usage->analysis->mfir, column[REQUESTS_SEQ][i]);
    if (squash != MFIR_NULL)
        (void)numbering_add(&usage->wrong, column[REQUESTS_FLOW][i]);
    if (!interval_holds(usage->analysis->window, acquire))
        return;
    struct use *use = &usage->levels[level];
    struct interval held = request_tenancy(column, i);
    use->requests++;
    use->cycles += interval_length(held);
    if (squash == MFIR_NULL) {
        use->delayed += is_wrong(usage, column[REQUESTS_BLOCKER][i]);
        use->evicted += is_wrong(usage, column[REQUESTS_EVICTOR][i]);
        return;
    }
    use->wrong_requests++;
    use->wrong_cycles += interval_length(held);
    use->outlived += held.to > squash;
    use->cycles_after_squash += interval_length(interval_clip(held, (struct interval){squash, INT64_MAX}));
}

static bool count(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    if (analysis_lacks_wrong_path(analysis, table) || analysis_lacks_requests(analysis, table))
        return true;
    analysis_note_wrong_path(analysis->info, table);
    struct usage usage = {.analysis = analysis};
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_REQUESTS,
                    MFIR_COLUMN(REQUESTS_FLOW) | MFIR_COLUMN(REQUESTS_SEQ) | MFIR_COLUMN(REQUESTS_CACHE) |
                        REQUEST_TENANCY_COLUMNS | MFIR_COLUMN(REQUESTS_BLOCKER) | MFIR_COLUMN(REQUESTS_EVICTOR));
    while (mfir_scan_next(&scan))
        for (size_t i = 0; i < scan.rows; i++)
            count_request(&usage, scan.column, i);
    mfir_scan_end(&scan);
    numbering_release(&usage.wrong);
    for (int level = LEVEL_L1D; level <= LEVEL_DRAM; level++) {
        const struct use *use = &usage.levels[level];
        if (use->requests)
            TABLE_ROW(table, cell_text(vocabulary_name(&level_words, level)), cell_integer(use->requests),
                      cell_integer(use->wrong_requests), cell_integer(use->cycles), cell_integer(use->wrong_cycles),
                      cell_null(), cell_integer(use->outlived), cell_integer(use->cycles_after_squash),
                      cell_integer(use->delayed), cell_if(level != LEVEL_DRAM, cell_integer(use->evicted)));
    }
    return true;
}

static int compare_levels(const void *a, const void *b)
{
    return vocabulary_find(&level_words, ((const struct cell *)a)->text) -
           vocabulary_find(&level_words, ((const struct cell *)b)->text);
}

/* The nearest level comes first, whichever region first had it. */
static void finish(const struct run_view *view, struct table *table)
{
    (void)view;
    if (table->row_count)
        qsort(table->cells, table->row_count, table->column_count * sizeof *table->cells, compare_levels);
    for (size_t row = 0; row < table->row_count; row++)
        table_row(table, row)[table_find_column(table, "share")] =
            cell_share(table_get(table, row, "wrong_path_cycles").integer, table_get(table, row, "cycles").integer);
}

static const struct table_column columns[] = {
    {"level", CELL_TEXT, "l1d, l2, llc or dram"},
    {"requests", CELL_INTEGER, "misses that took an MSHR and filled a line, or DRAM accesses"},
    {"wrong_path_requests", CELL_INTEGER, "those that a wrong-path load began"},
    {"cycles", CELL_INTEGER, "cycles for which requests held an MSHR, or a place in the controller"},
    {"wrong_path_cycles", CELL_INTEGER, "those of the wrong path"},
    {"share", CELL_SHARE, "of cycles"},
    {"outlived_squash", CELL_INTEGER, "wrong-path requests that ended after their squash"},
    {"cycles_after_squash", CELL_INTEGER, "cycles that they held after it"},
    {"right_path_delayed", CELL_INTEGER, "other requests whose last wait was for one of the wrong path"},
    {"right_path_evicted", CELL_INTEGER, "other misses of a line that a wrong-path fill had thrown out"},
};

static const struct sum_rules rules = {
    count, .keys = "level",
    .sums = "requests,wrong_path_requests,cycles,wrong_path_cycles,outlived_squash,cycles_after_squash,"
            "right_path_delayed,right_path_evicted",
    .finish = finish};

SUMMED_MODULE(wrong_path_memory, columns, 0, rules, "MSHRs, cache fills and DRAM time that went to the wrong path");
