/* The critical path's cycles by instruction, and rolled up by source line, loop and function. */
#include "reduce/modules/causes.h"

static bool count_step(void *tally, const struct step *step)
{
    if (interval_length(step->cycles))
        *TALLY(tally, step->pc, step->cause) += interval_length(step->cycles);
    return true;
}

/* The window ends with the commit of the first instruction after it, or with the program. */
static int64_t closing_row(const struct analysis *analysis)
{
    int64_t row = mfir_rows(analysis->mfir, MFIR_RETIRED) - 1;
    while (row > 0 && mfir_value(analysis->mfir, MFIR_RETIRED, row - 1, INSN_COMMIT) >= analysis->window.to)
        row--;
    return row;
}

static struct tally *walk_window(struct analysis *analysis)
{
    struct tally *tally = tally_create(2, 1);
    int64_t row = closing_row(analysis);
    if (row >= 0)
        path_walk(analysis, (struct instruction){MFIR_RETIRED, row}, STAGE_COMMIT, analysis->window, count_step, tally);
    else
        count_step(tally, &(struct step){.pc = MFIR_NULL, .cause = CAUSE_UNKNOWN, .cycles = analysis->window});
    return tally;
}

const struct tally *critical_path(struct analysis *analysis)
{
    return analysis_run_pass(analysis, walk_window);
}

void critical_path_by_cause(struct analysis *analysis, int64_t cycles[CAUSE_COUNT])
{
    const struct tally *path = critical_path(analysis);
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        cycles[cause] = 0;
    for (size_t i = 0; i < path->count; i++)
        cycles[tally_key(path, i)[1]] += *tally_values(path, i);
}

enum grouping { BY_INSTRUCTION, BY_LINE, BY_LOOP, BY_FUNCTION };

/* clang-format off */
#define CAUSE_COLUMNS \
    {"cause", CELL_TEXT, "what the cycles were spent on"}, \
    {"cycles", CELL_INTEGER, "cycles of the critical path"}, \
    {"share", CELL_SHARE, "of the window"}
/* clang-format on */

static void add_group(const struct analysis *analysis, enum grouping grouping, int64_t pc, int64_t cause,
                      int64_t cycles, struct table *table)
{
    const struct software_site *site = software_site(analysis->software, pc);
    const struct software_loop *loop = software_loop(analysis->software, pc);
    struct cell cells[6], *next = cells;
    if (grouping == BY_INSTRUCTION) {
        *next++ = cell_pc(pc);
    } else if (grouping == BY_LINE) {
        *next++ = cell_text(site ? site->file : NULL);
        *next++ = site && site->file ? cell_stored(site->line) : cell_null();
    } else if (grouping == BY_LOOP) {
        *next++ = cell_pc(loop ? loop->pc : MFIR_NULL);
        *next++ = cell_stored(loop ? loop->depth : MFIR_NULL);
    }
    *next++ = cell_function(analysis, pc);
    *next++ = cell_text(vocabulary_name(&cause_words, cause));
    *next++ = cell_integer(cycles);
    *next++ = cell_null();
    table_add_row(table, cells, (size_t)(next - cells));
}

static bool run_grouped(struct analysis *analysis, struct table *table, enum grouping grouping)
{
    const struct tally *path = critical_path(analysis);
    for (size_t i = 0; i < path->count; i++)
        add_group(analysis, grouping, tally_key(path, i)[0], tally_key(path, i)[1], *tally_values(path, i), table);
    size_t cycles = table->column_count - 2;
    if (grouping != BY_INSTRUCTION)
        table_group(table, cycles);
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        cells[cycles + 1] = cell_share(cells[cycles].integer, interval_length(analysis->window));
    }
    table_sort(table, "-cycles");
    path_note_inference(analysis, table);
    return true;
}

#define GROUPED_MODULE(name, grouping, description, ...)                                      \
    static bool run_##name(struct analysis *analysis, struct table *table, struct error *err) \
    {                                                                                         \
        (void)err;                                                                            \
        return run_grouped(analysis, table, grouping);                                        \
    }                                                                                         \
    static const struct table_column name##_columns[] = {__VA_ARGS__, CAUSE_COLUMNS};         \
    MODULE(name, name##_columns, 0, run_##name, description)

GROUPED_MODULE(causes, BY_INSTRUCTION, "the critical path: every cycle charged to an instruction and a cause",
               COLUMN_PC, COLUMN_FUNCTION);
GROUPED_MODULE(causes_by_line, BY_LINE, "the critical path by source line", {"file", CELL_TEXT, "source file"},
               {"line", CELL_INTEGER, "line in it"}, COLUMN_FUNCTION);
GROUPED_MODULE(causes_by_loop, BY_LOOP, "the critical path by innermost loop",
               {"loop_pc", CELL_ADDRESS, "header of the innermost loop; null outside loops"},
               {"depth", CELL_INTEGER, "1 for an outermost loop"}, COLUMN_FUNCTION);
GROUPED_MODULE(causes_by_function, BY_FUNCTION, "the critical path by function", COLUMN_FUNCTION);
