/* Whether calls on the wrong path bring the next misprediction sooner, and whether that one is a return's. */
#include "common/sorted.h"
#include "reduce/analysis/epochs.h"
#include "reduce/analysis/weighting.h"

static const struct {
    const char *name;
    int64_t most_calls;
} groups[] = {{"0", 0}, {"1-2", 2}, {"3-5", 5}, {"6+", INT64_MAX}};

enum { GROUPS = COUNT_OF(groups) };

struct cascade {
    struct epoch last;
    bool has_last, known;
    int64_t weight; /* of the region that is being read */
    struct {
        struct tally *gaps; /* how often each gap occurs */
        int64_t epochs, cycles, returns;
    } group[GROUPS];
};

static void count_epoch(void *context, const struct epoch *epoch)
{
    struct cascade *cascade = context;
    if (cascade->has_last) {
        size_t index = 0;
        while (cascade->last.calls > groups[index].most_calls)
            index++;
        int64_t gap = epoch->cycle - cascade->last.cycle;
        *TALLY(cascade->group[index].gaps, gap) += cascade->weight;
        cascade->group[index].epochs += cascade->weight;
        cascade->group[index].cycles += cascade->weight * gap;
        cascade->group[index].returns += epoch->cause == SQUASH_RETURN ? cascade->weight : 0;
    }
    cascade->last = *epoch;
    cascade->has_last = true;
}

/* The lower median. The tally cannot be searched afterwards. */
static int64_t take_median(struct tally *gaps, int64_t count)
{
    sorted_sort(gaps->entries, gaps->count, 2 * sizeof *gaps->entries);
    int64_t seen = 0;
    for (size_t i = 0; i < gaps->count; i++) {
        seen += *tally_values(gaps, i);
        if (2 * seen >= count)
            return *tally_key(gaps, i);
    }
    return MFIR_NULL;
}

static bool add_region(void *context, struct analysis *analysis, const struct run_region *region, struct table *table,
                       struct error *err)
{
    (void)err;
    struct cascade *cascade = context;
    if (analysis_lacks_wrong_path(analysis, table) ||
        analysis_lacks(analysis, table, MFIR_RETIRED, MFIR_COLUMN(INSN_CONTROL)))
        return true;
    cascade->has_last = false;
    cascade->weight = region->weight;
    cascade->known |= epochs_visit(analysis, table, count_epoch, cascade);
    return true;
}

static bool derive(struct run_view *view, struct table *table, struct error *err)
{
    struct cascade cascade = {0};
    for (size_t i = 0; i < GROUPS; i++)
        cascade.group[i].gaps = tally_create(1, 1);
    bool ok = run_view_visit(view, add_region, &cascade, table, err);
    int64_t baseline = MFIR_NULL;
    for (size_t i = 0; i < GROUPS; i++) {
        int64_t epochs = cascade.group[i].epochs, median = take_median(cascade.group[i].gaps, epochs);
        baseline = i ? baseline : median;
        if (cascade.known)
            TABLE_ROW(table, cell_text(groups[i].name), cell_integer(scale_count(view->scale, epochs)),
                      cell_stored(median), cell_ratio(cascade.group[i].cycles, epochs),
                      cell_if(baseline != MFIR_NULL && median != MFIR_NULL, cell_ratio(baseline, median)),
                      cell_integer(scale_count(view->scale, cascade.group[i].returns)),
                      cell_share(cascade.group[i].returns, epochs));
        tally_destroy(cascade.group[i].gaps);
    }
    return ok;
}

static const struct table_column columns[] = {
    {"wrong_path_calls", CELL_TEXT, "calls that the epoch's wrong path fetched"},
    {"epochs", CELL_INTEGER, "such epochs that another misprediction follows"},
    {"median_gap", CELL_INTEGER, "cycles from the squash to the next"},
    {"mean_gap", CELL_REAL, "the same, as a mean"},
    {"acceleration", CELL_REAL, "the median gap without calls, divided by this one: a correlation"},
    {"next_is_return", CELL_INTEGER, "epochs whose next misprediction is a return's"},
    {"return_share", CELL_SHARE, "of the epochs"},
};

DERIVED_MODULE(ras_cascade, columns, 0, derive,
               "wrong-path calls in a squash epoch, against the gap to the next misprediction");
