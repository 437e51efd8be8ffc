/* Top-down analysis: the tree, and its first level by function, by instruction and over time. */
#include "reduce/modules/slots.h"
#include "reduce/modules/tree.h"
#include <inttypes.h>
#include <string.h>

enum { TIME_BINS = 200 };

static void count_leaf(void *context, int leaf, int64_t pc, struct interval cycles, int64_t slots)
{
    (void)pc, (void)cycles;
    ((int64_t *)context)[leaf] += slots;
}

/* A source that records no reasons gets no rows for them: a zero would say that they were looked for. */
static void add_leaves(struct table *table, const int64_t *slots, int first, int last, bool recorded)
{
    for (int leaf = first; leaf <= last; leaf++)
        if (slots[leaf] || (recorded && !strstr(leaf_path(leaf), "unknown")))
            tree_add(table, leaf_path(leaf), slots[leaf]);
}

static bool run_tma(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    if (slots_lacking(analysis, table))
        return true;
    int64_t slots[LEAF_COUNT] = {0};
    slots_visit(analysis, false, count_leaf, slots);
    bool recorded = mfir_rows(analysis->mfir, MFIR_STALLS) > 0;
    tree_add(table, "retiring", slots[LEAF_RETIRING]);
    tree_add(table, "bad-speculation", 0);
    add_leaves(table, slots, LEAF_SQUASHED + 1, LEAF_COUNT - 1, recorded && analysis->info->wrong_path);
    add_leaves(table, slots, 0, STALL_RECOVERY_UNKNOWN, recorded);
    tree_add(table, "frontend", 0);
    add_leaves(table, slots, STALL_ICACHE, STALL_FRONTEND_UNKNOWN, recorded);
    tree_add(table, "backend", 0);
    add_leaves(table, slots, STALL_L1D, STALL_COUNT - 1, recorded);
    int64_t excess = tree_finish(table) - analysis->info->width * interval_length(analysis->window);
    if (excess)
        table_note(table, "the trace holds %" PRId64 " more slots than a width of %" PRId64 " allows", excess,
                   analysis->info->width);
    return true;
}

static const struct table_column tma_columns[] = {
    {"level", CELL_INTEGER, "depth in the tree, from 1"},
    {"node", CELL_TEXT, "path of the node"},
    {"slots", CELL_INTEGER, "dispatch slots"},
    {"share", CELL_SHARE, "of width x cycles"},
};

MODULE(tma, tma_columns, 0, run_tma, "top-down analysis: where every dispatch slot went, in three levels");

/* clang-format off */
#define TOPDOWN_COLUMNS \
    {"retiring", CELL_INTEGER, "slots that retired"}, \
    {"bad_speculation", CELL_INTEGER, "slots that were squashed, or empty during recovery"}, \
    {"frontend", CELL_INTEGER, "slots for which no instruction had arrived"}, \
    {"backend", CELL_INTEGER, "slots in which dispatch was blocked"}, \
    {"slots", CELL_INTEGER, "the sum of those four"}
/* clang-format on */

static int64_t sum_topdown(const int64_t *slots)
{
    return slots[TOPDOWN_RETIRING] + slots[TOPDOWN_BAD_SPECULATION] + slots[TOPDOWN_FRONTEND] + slots[TOPDOWN_BACKEND];
}

#define TOPDOWN_CELLS(slots)                                                                 \
    cell_integer((slots)[TOPDOWN_RETIRING]), cell_integer((slots)[TOPDOWN_BAD_SPECULATION]), \
        cell_integer((slots)[TOPDOWN_FRONTEND]), cell_integer((slots)[TOPDOWN_BACKEND]),     \
        cell_integer(sum_topdown(slots))

static void count_pc(void *tally, int leaf, int64_t pc, struct interval cycles, int64_t slots)
{
    (void)cycles;
    TALLY(tally, pc)[leaf_topdown(leaf)] += slots;
}

static struct tally *slots_by_pc(struct analysis *analysis)
{
    struct tally *tally = tally_create(1, TOPDOWN_COUNT);
    slots_visit(analysis, true, count_pc, tally);
    return tally;
}

static void add_places(const struct analysis *analysis, const struct tally *tally, struct table *table)
{
    int64_t all = analysis->info->width * interval_length(analysis->window);
    for (size_t i = 0; i < tally->count; i++) {
        const int64_t pc = *tally_key(tally, i), *slots = tally_values(tally, i);
        TABLE_ROW(table, cell_pc(pc), cell_function(analysis, pc), TOPDOWN_CELLS(slots),
                  cell_share(sum_topdown(slots), all));
    }
    table_sort(table, "-slots");
}

static bool run_by_pc(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    if (!slots_lacking(analysis, table))
        add_places(analysis, analysis_run_pass(analysis, slots_by_pc), table);
    return true;
}

static bool run_by_function(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    if (slots_lacking(analysis, table))
        return true;
    const struct tally *by_pc = analysis_run_pass(analysis, slots_by_pc);
    struct tally *by_function = tally_create(1, TOPDOWN_COUNT);
    for (size_t i = 0; i < by_pc->count; i++) {
        int64_t *slots = TALLY(by_function, analysis_function_pc(analysis, *tally_key(by_pc, i)));
        for (int bucket = 0; bucket < TOPDOWN_COUNT; bucket++)
            slots[bucket] += tally_values(by_pc, i)[bucket];
    }
    add_places(analysis, by_function, table);
    tally_destroy(by_function);
    return true;
}

static const struct table_column place_columns[] = {
    {"pc", CELL_ADDRESS, "address of the instruction, or the function's first"},
    COLUMN_FUNCTION,
    TOPDOWN_COLUMNS,
    {"share", CELL_SHARE, "of width x cycles"},
};

MODULE(tma_by_pc, place_columns, 0, run_by_pc,
       "first-level slots by the instruction that used them or kept them empty");
MODULE(tma_by_function, place_columns, 0, run_by_function, "first-level slots by function");

struct timeline {
    struct interval window;
    int64_t bin_cycles, width;
    int64_t slots[TIME_BINS][TOPDOWN_COUNT];
};

static struct interval bin_interval(const struct timeline *timeline, int64_t bin)
{
    int64_t from = timeline->window.from + bin * timeline->bin_cycles;
    return interval_clip((struct interval){from, from + timeline->bin_cycles}, timeline->window);
}

/* All that is earlier has been counted, so a run that crosses the end of a bin leaves in it what the bin still lacks.
 */
static void count_time(void *context, int leaf, int64_t pc, struct interval cycles, int64_t slots)
{
    (void)pc;
    struct timeline *timeline = context;
    cycles = interval_clip(cycles, timeline->window);
    for (int64_t bin = (cycles.from - timeline->window.from) / timeline->bin_cycles; slots && bin < TIME_BINS; bin++) {
        struct interval span = bin_interval(timeline, bin);
        int64_t room = max_i64(timeline->width * interval_length(span) - sum_topdown(timeline->slots[bin]), 0);
        int64_t here = cycles.to > span.to ? min_i64(slots, room) : slots;
        timeline->slots[bin][leaf_topdown(leaf)] += here;
        slots -= here;
    }
}

static bool run_over_time(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    int64_t cycles = interval_length(analysis->window);
    if (slots_lacking(analysis, table) || !cycles)
        return true;
    struct timeline timeline = {analysis->window, (cycles + TIME_BINS - 1) / TIME_BINS, analysis->info->width, {{0}}};
    slots_visit(analysis, false, count_time, &timeline);
    for (int64_t bin = 0; bin * timeline.bin_cycles < cycles; bin++) {
        struct interval span = bin_interval(&timeline, bin);
        TABLE_ROW(table, cell_integer(span.from), cell_integer(span.to), TOPDOWN_CELLS(timeline.slots[bin]),
                  cell_ratio(timeline.slots[bin][TOPDOWN_RETIRING], interval_length(span)));
    }
    return true;
}

static const struct table_column time_columns[] = {
    {"from_cycle", CELL_INTEGER, "first cycle of the bin"},
    {"to_cycle", CELL_INTEGER, "first cycle after it"},
    TOPDOWN_COLUMNS,
    {"ipc", CELL_REAL, "retiring slots a cycle"},
};

MODULE(tma_over_time, time_columns, 0, run_over_time, "first-level slots in up to 200 equal stretches of the window");
