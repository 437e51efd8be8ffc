/* What retired at each address: beside the critical path as a listing, and as mispredictions by function. */
#include "common/sorted.h"
#include "reduce/modules/causes.h"
#include "reduce/modules/epochs.h"
#include <stdlib.h>

enum { HOT_INSTRUCTIONS = 20, NEIGHBOURS = 3, NEAR_BYTES = 64, HOTTEST_OVER_COOLEST = 100 };
enum { RETIRED, MISPREDICTS, BRANCHES, COUNTERS };

static struct tally *count_retirements(struct analysis *analysis)
{
    struct tally *tally = tally_create(1, COUNTERS);
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_RETIRED,
                    MFIR_COLUMN(INSN_PC) | MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_MISPREDICT));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            if (scan.column[INSN_EDGE][i] == 1)
                continue;
            int64_t *counters = TALLY(tally, scan.column[INSN_PC][i]);
            counters[RETIRED]++;
            counters[MISPREDICTS] += scan.column[INSN_MISPREDICT][i] > SQUASH_NONE;
        }
    }
    mfir_scan_end(&scan);
    return tally;
}

struct line {
    int64_t pc, function, retired, mispredicts;
    int64_t cycles, cause, cause_cycles;
    bool hot, shown;
};

static struct line *collect_lines(struct analysis *analysis, const struct tally *retired)
{
    struct line *lines = xcalloc(retired->count + 1, sizeof *lines);
    for (size_t i = 0; i < retired->count; i++) {
        const int64_t pc = *tally_key(retired, i), *counters = tally_values(retired, i);
        lines[i] = (struct line){pc, analysis_function_pc(analysis, pc), counters[RETIRED], counters[MISPREDICTS],
                                 .cause = MFIR_NULL};
    }
    SORT_BY_KEY(lines, retired->count);
    const struct tally *path = critical_path(analysis);
    for (size_t i = 0; i < path->count; i++) {
        const int64_t *key = tally_key(path, i), cycles = *tally_values(path, i);
        struct line *line = SORTED_FIND(lines, retired->count, key[0]);
        if (!line || key[0] == MFIR_NULL)
            continue;
        line->cycles += cycles;
        if (cycles > line->cause_cycles || (cycles == line->cause_cycles && key[1] < line->cause)) {
            line->cause = key[1];
            line->cause_cycles = cycles;
        }
    }
    return lines;
}

/* Returns its cycles, or 0 if no other has more than `floor_cycles`. */
static int64_t show_next_hottest(struct line *lines, size_t count, int64_t floor_cycles)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (!lines[i].hot && lines[i].cycles > (best < count ? lines[best].cycles : floor_cycles))
            best = i;
    if (best == count)
        return 0;
    lines[best].hot = true;
    for (size_t i = best - min_u64(best, NEIGHBOURS); i < count && i <= best + NEIGHBOURS; i++) {
        uint64_t distance =
            (uint64_t)max_i64(lines[i].pc, lines[best].pc) - (uint64_t)min_i64(lines[i].pc, lines[best].pc);
        lines[i].shown |= lines[i].function == lines[best].function && distance <= NEAR_BYTES;
    }
    return lines[best].cycles;
}

static void add_line(struct analysis *analysis, const struct line *line, struct table *table)
{
    const struct software_site *site = software_site(analysis->software, line->pc);
    const struct software_loop *loop = software_loop(analysis->software, line->pc);
    TABLE_ROW(table, cell_pc(line->pc), cell_function(analysis, line->pc), cell_text(site ? site->file : NULL),
              site && site->file ? cell_stored(site->line) : cell_null(), cell_pc(loop ? loop->pc : MFIR_NULL),
              cell_text(site ? site->disassembly : NULL), cell_integer(line->retired),
              cell_if(mfir_has(analysis->mfir, MFIR_RETIRED, INSN_MISPREDICT), cell_integer(line->mispredicts)),
              cell_integer(line->cycles), cell_share(line->cycles, interval_length(analysis->window)),
              cell_text(vocabulary_name(&cause_words, line->cause)));
}

static bool run_listing(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    const struct tally *retired = analysis_run_pass(analysis, count_retirements);
    struct line *lines = collect_lines(analysis, retired);
    int64_t hottest = show_next_hottest(lines, retired->count, 0);
    for (int i = 1; i < HOT_INSTRUCTIONS; i++)
        show_next_hottest(lines, retired->count, hottest / HOTTEST_OVER_COOLEST);
    for (size_t i = 0; i < retired->count; i++)
        if (lines[i].shown)
            add_line(analysis, &lines[i], table);
    free(lines);
    path_note_inference(analysis, table);
    return true;
}

static const struct table_column listing_columns[] = {
    COLUMN_PC,
    COLUMN_FUNCTION,
    {"file", CELL_TEXT, "source file"},
    {"line", CELL_INTEGER, "line in it"},
    {"loop_pc", CELL_ADDRESS, "header of the innermost loop; null outside loops"},
    {"disassembly", CELL_TEXT, "the instruction"},
    {"instances", CELL_INTEGER, "times that it retired"},
    {"mispredicts", CELL_INTEGER, "times that it retired mispredicted"},
    {"cycles", CELL_INTEGER, "cycles of the critical path"},
    {"share", CELL_SHARE, "of the window"},
    {"cause", CELL_TEXT, "the largest cause of those cycles"},
};

MODULE(hot_code, listing_columns, 0, run_listing,
       "up to 20 instructions that hold most of the critical path, among their neighbours");

static bool run_density(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    if (epochs_lacking(analysis, table))
        return true;
    const struct tally *retired = analysis_run_pass(analysis, count_retirements);
    struct tally *functions = tally_create(1, COUNTERS);
    for (size_t i = 0; i < retired->count; i++) {
        const int64_t *own = tally_values(retired, i);
        int64_t *sums = TALLY(functions, analysis_function_pc(analysis, *tally_key(retired, i)));
        sums[RETIRED] += own[RETIRED];
        sums[MISPREDICTS] += own[MISPREDICTS];
        sums[BRANCHES] += own[MISPREDICTS] > 0;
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

static const struct table_column density_columns[] = {
    {"pc", CELL_ADDRESS, "the function's first address"},
    COLUMN_FUNCTION,
    {"instructions", CELL_INTEGER, "retired in it"},
    {"mispredicts", CELL_INTEGER, "its branches that retired mispredicted"},
    {"branches", CELL_INTEGER, "different addresses among those"},
    {"mpki", CELL_REAL, "mispredictions for each 1,000 of its instructions"},
};

MODULE(mispredict_density, density_columns, 0, run_density, "mispredictions for each 1,000 instructions, by function");
