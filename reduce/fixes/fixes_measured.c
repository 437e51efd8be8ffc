/* The candidates, as their measurements rank them. */
#include "common/alloc.h"
#include "common/text.h"
#include "reduce/analysis/notes.h"
#include "reduce/fixes/fixes.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A step that gains this much is followed by the larger one. So is any that replay could not predict: a cache that is
 * still too small gains nothing. */
#define WORTH_A_LARGER_STEP 0.1

static const struct measurement *measurement_at(const struct table *proposed, size_t row, const char *column,
                                                const struct measurements *measured)
{
    struct cell change = table_get(proposed, row, column);
    return change.type == CELL_TEXT ? measurements_find(measured, change.text) : NULL;
}

static bool is_listed(const json_t *changes, const char *change)
{
    for (size_t i = 0; i < json_array_size(changes); i++)
        if (!strcmp(json_string_value(json_array_get(changes, i)), change))
            return true;
    return false;
}

json_t *fixes_unmeasured(const struct table *proposed, size_t count, const struct measurements *measured)
{
    json_t *changes = json_array();
    for (size_t row = 0; row < proposed->row_count && row < count; row++) {
        const struct measurement *own = measurement_at(proposed, row, "change", measured);
        struct cell next = table_get(proposed, row, own ? "larger_step" : "change");
        bool predicted = !cell_compare(table_get(proposed, row, "basis"), cell_text("replay"));
        bool wanted = !own || (!own->failure && (!predicted || measurement_gain(own) >= WORTH_A_LARGER_STEP));
        if (next.type == CELL_TEXT && wanted && !measurements_find(measured, next.text) &&
            !is_listed(changes, next.text))
            json_array_append_new(changes, json_string(next.text));
    }
    return changes;
}

static void add_measured(struct table *fixes, const struct table *proposed, size_t row,
                         const struct measurement *measurement, bool is_larger_step)
{
    if (table_lookup(fixes, "change", measurement->change, "change").type != CELL_NULL)
        return;
    int64_t baseline = measurement->baseline_cycles;
    TABLE_ROW(fixes, table_get(proposed, row, "rank"), cell_text(measurement->change),
              cell_share(baseline - measurement->cycles, baseline), cell_text("simulation"),
              table_get(proposed, row, "finding"), cell_null(), table_get(proposed, row, "mechanism"),
              table_get(proposed, row, "meaning"), table_get(proposed, row, "replaces"),
              is_larger_step ? cell_null() : table_get(proposed, row, "gain"), cell_integer(baseline),
              cell_integer(measurement->cycles), cell_null());
}

static void note_failure(struct table *fixes, const struct measurement *measurement)
{
    if (measurement && measurement->failure)
        table_note(fixes, "the simulation with %s failed: %s", measurement->change, measurement->failure);
}

/* Returns how many candidates have a measurement. */
static size_t add_all_measured(struct table *fixes, const struct table *proposed, const struct measurements *measured)
{
    size_t count = 0;
    char *useless = xstrdup("");
    for (size_t row = 0; row < proposed->row_count; row++) {
        const struct measurement *own = measurement_at(proposed, row, "change", measured);
        const struct measurement *larger = measurement_at(proposed, row, "larger_step", measured);
        note_failure(fixes, own);
        note_failure(fixes, larger);
        if (!own || own->failure)
            continue;
        count++;
        if (measurement_gain(own) >= FIX_LEAST_GAIN)
            add_measured(fixes, proposed, row, own, false);
        else
            text_append(&useless, "%s%s", *useless ? "; " : "", own->change);
        if (larger && measurement_gain(larger) >= fmax(measurement_gain(own), 0) + FIX_LEAST_GAIN)
            add_measured(fixes, proposed, row, larger, true);
    }
    if (*useless)
        table_note(fixes, "in simulation, these saved less than %.0f%%: %s", 100 * FIX_LEAST_GAIN, useless);
    free(useless);
    return count;
}

void fixes_rank(struct table *fixes, const struct table *proposed, const struct measurements *measured)
{
    notes_copy(fixes, proposed);
    if (measured->unreadable)
        table_note(fixes,
                   "%zu of the files in " MEASURED_DIRECTORY "/ cannot be read; `diagnose --confirm` measures again",
                   measured->unreadable);
    size_t count = add_all_measured(fixes, proposed, measured);
    for (size_t row = 0; !count && row < proposed->row_count; row++)
        table_add_row(fixes, table_row(proposed, row), proposed->column_count);
    if (count && count < proposed->row_count)
        table_note(fixes, "%zu of %zu candidates have been simulated; `diagnose --confirm --candidates %zu` tries all",
                   count, proposed->row_count, proposed->row_count);
    table_sort(fixes, "-gain");
    table_number_rows(fixes, "rank");
}
