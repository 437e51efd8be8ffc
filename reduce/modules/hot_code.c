/* A listing of the instructions that hold most of the critical path, among their neighbours. */
#include "common/sorted.h"
#include "reduce/analysis/critical_path.h"
#include "reduce/analysis/retirements.h"
#include <stdlib.h>

enum { HOT_INSTRUCTIONS = 20, NEIGHBOURS = 3, NEAR_BYTES = 64, HOTTEST_OVER_COOLEST = 100 };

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
        lines[i] = (struct line){pc, analysis_function_pc(analysis, pc), counters[RETIREMENTS_ALL],
                                 counters[RETIREMENTS_MISPREDICTED], .cause = MFIR_NULL};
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
    TABLE_ROW(table, cell_pc(line->pc), cell_function(analysis, line->pc), cell_file(analysis, line->pc),
              cell_line(analysis, line->pc), cell_loop(analysis, line->pc), cell_disassembly(analysis, line->pc),
              cell_integer(line->retired),
              cell_if(mfir_has(analysis->mfir, MFIR_RETIRED, INSN_MISPREDICT), cell_integer(line->mispredicts)),
              cell_integer(line->cycles), cell_share(line->cycles, interval_length(analysis->window)),
              cell_text(vocabulary_name(&cause_words, line->cause)));
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    const struct tally *retired = retirements_by_pc(analysis);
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

static const struct table_column columns[] = {
    COLUMN_PC,
    COLUMN_FUNCTION,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_LOOP,
    COLUMN_DISASSEMBLY,
    {"instances", CELL_INTEGER, "times that it retired"},
    {"mispredicts", CELL_INTEGER, "times that it retired mispredicted"},
    {"cycles", CELL_INTEGER, "cycles of the critical path"},
    {"share", CELL_SHARE, "of the window"},
    {"cause", CELL_TEXT, "the largest cause of those cycles"},
};

MODULE(hot_code, columns, 0, run, "up to 20 instructions that hold most of the critical path, among their neighbours");
