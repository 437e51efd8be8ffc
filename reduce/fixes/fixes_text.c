#include "reduce/fixes/fixes_text.h"
#include "common/alloc.h"
#include "common/text.h"
#include "reduce/fixes/fixes.h"
#include "reduce/fixes/suggest.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_FIXES = 3 };

struct speaker {
    paragraph_writer *write;
    void *context;
    const char *label; /* of the next paragraph */
    const char *scope; /* what the cycles are those of */
};

/* Takes the text. */
static void say(struct speaker *speaker, char *text)
{
    *text = (char)toupper((unsigned char)*text);
    speaker->write(speaker->context, speaker->label, text);
    speaker->label = "";
    free(text);
}

static bool is_measured(const struct table *fixes, size_t row)
{
    return table_get(fixes, row, "simulated_cycles").type != CELL_NULL;
}

static void say_fix(struct speaker *speaker, const struct table *fixes, size_t row)
{
    struct cell gain = table_get(fixes, row, "gain"), finding = table_get(fixes, row, "finding");
    const char *basis = table_get(fixes, row, "basis").text;
    char *text = gain.type == CELL_NULL
                     ? xformat("%zu. A gain that only a simulation can tell", row + 1)
                     : xformat("%zu. %.0f%% fewer cycles%s, %s %s", row + 1, 100 * cell_number(gain), speaker->scope,
                               is_measured(fixes, row) ? "measured by" : "by", basis);
    text_append(&text, ", with %s", table_get(fixes, row, "meaning").text);
    if (finding.integer > 1)
        text_append(&text, " (for finding %" PRId64 ")", finding.integer);
    text_append(&text, ": %s", table_get(fixes, row, "change").text);
    say(speaker, text);
}

/* Each once, with the numbers of the fixes that have it. */
static void say_cautions(struct speaker *speaker, const struct table *fixes, size_t shown)
{
    for (size_t row = 0; row < shown; row++) {
        struct cell caution = table_get(fixes, row, "caution");
        char *numbers = xstrdup("");
        bool first = caution.type == CELL_TEXT;
        for (size_t other = 0; first && other < shown; other++) {
            if (cell_compare(caution, table_get(fixes, other, "caution")))
                continue;
            first = other >= row;
            text_append(&numbers, "%s%zu", *numbers ? ", " : "", other + 1);
        }
        if (first)
            say(speaker, xformat("Caution: %s: confirm %s by simulation.", fix_caution_text(caution.text), numbers));
        free(numbers);
    }
}

static bool repeats_at_another_size(const struct table *fixes, size_t row)
{
    for (size_t better = 0; better < row; better++)
        if (!cell_compare(table_get(fixes, row, "meaning"), table_get(fixes, better, "meaning")) &&
            !cell_compare(table_get(fixes, row, "replaces"), table_get(fixes, better, "replaces")))
            return true;
    return false;
}

/* The changes to the machine are for an architect, so a programmer is told what they are. */
static void say_heading(struct speaker *speaker, const struct table *fixes)
{
    size_t measured = 0;
    for (size_t row = 0; row < fixes->row_count; row++)
        measured += is_measured(fixes, row);
    say(speaker,
        xformat("A different processor would help too. Each change ends with its settings for `--set`, and %s.",
                !measured                     ? "a replay predicts its gain from this run without simulating again"
                : measured < fixes->row_count ? "says whether its gain was measured or predicted"
                                              : "its gain was measured by simulating again"));
}

static void say_fixes(struct speaker *speaker, const struct table *all)
{
    struct table *fixes = table_create(fix_columns, FIX_COLUMNS);
    for (size_t row = 0; row < all->row_count && fixes->row_count < SHOWN_FIXES; row++)
        if (!repeats_at_another_size(all, row))
            table_add_row(fixes, table_row(all, row), FIX_COLUMNS);
    size_t shown = fixes->row_count;
    if (shown)
        say_heading(speaker, fixes);
    for (size_t row = 0; row < shown; row++)
        say_fix(speaker, fixes, row);
    say_cautions(speaker, fixes, shown);
    if (!shown)
        say(speaker, xformat("No change to the machine is known to gain %.0f%%.", 100 * FIX_LEAST_GAIN));
    else if (!is_measured(fixes, 0))
        say(speaker, xstrdup("`microflow diagnose --confirm` simulates these changes, and measures their gains."));
    for (size_t i = 0; i < all->note_count; i++)
        say(speaker, xformat("%s.", all->notes[i]));
    table_destroy(fixes);
}

/* An ideal of one place bounds nothing where a fix helps other places too, and gains more. */
static bool say_bound(struct speaker *speaker, struct run_view *view, const struct forecast *forecast, double best_gain,
                      struct error *err)
{
    struct suggestions suggestions;
    bool ok = suggestions_propose(&suggestions, view, forecast, err);
    const struct suggested_change *bound = suggestions_bound(&suggestions);
    const struct prediction *least = bound ? forecast_find(forecast, bound->change) : NULL;
    double gain = least ? cell_number(cell_share(view->cycles - least->cycles, view->cycles)) : 0;
    speaker->label = "Bound";
    if (least && gain >= FIX_LEAST_GAIN && gain >= best_gain) {
        say(speaker, xformat("%.0f%% fewer cycles%s, by replay, with %s, which cannot be built: %s", 100 * gain,
                             speaker->scope, bound->meaning, bound->change));
        if (least->caution)
            say(speaker, xformat("Caution: %s.", least->caution->text));
    }
    suggestions_release(&suggestions);
    return ok;
}

bool fixes_say(struct run_view *view, paragraph_writer *write, void *context, struct error *err)
{
    const struct table *proposed = fixes_proposed(view, err);
    struct forecast *forecast = proposed ? forecast_of(view, err) : NULL;
    if (!forecast || !forecast->replayable)
        return forecast;
    struct speaker speaker = {write, context, "Try", view->whole ? " in the whole run" : ""};
    struct table *fixes = table_create(fix_columns, FIX_COLUMNS);
    fixes_rank(fixes, proposed, measurements_of(view));
    say_fixes(&speaker, fixes);
    double best_gain = fixes->row_count ? cell_number(table_get(fixes, 0, "gain")) : 0;
    table_destroy(fixes);
    return say_bound(&speaker, view, forecast, best_gain, err);
}
