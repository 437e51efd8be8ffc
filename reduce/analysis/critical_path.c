#include "reduce/analysis/critical_path.h"
#include <stdlib.h>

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

void critical_path_tabulate(struct analysis *analysis, place_namer *name_place, struct table *table)
{
    enum { CAUSE, CYCLES, SHARE, FIGURES };
    const struct tally *path = critical_path(analysis);
    size_t place_columns = table->column_count - FIGURES;
    struct cell *cells = xcalloc(table->column_count, sizeof *cells), *figures = cells + place_columns;
    for (size_t i = 0; i < path->count; i++) {
        name_place(analysis, tally_key(path, i)[0], cells);
        figures[CAUSE] = cell_text(vocabulary_name(&cause_words, tally_key(path, i)[1]));
        figures[CYCLES] = cell_integer(*tally_values(path, i));
        table_add_row(table, cells, table->column_count);
    }
    free(cells);
    table_group(table, place_columns + CYCLES);
    for (size_t row = 0; row < table->row_count; row++) {
        figures = table_row(table, row) + place_columns;
        figures[SHARE] = cell_share(figures[CYCLES].integer, interval_length(analysis->window));
    }
    table_sort(table, "-cycles");
    path_note_inference(analysis, table);
}
