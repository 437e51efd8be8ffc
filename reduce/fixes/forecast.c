#include "reduce/fixes/forecast.h"
#include "reduce/analysis/weighting.h"
#include "reduce/findings/findings.h"
#include <stdlib.h>
#include <string.h>

struct forecast_entry {
    char *change;
    struct prediction prediction;
};

static void destroy(void *result)
{
    struct forecast *forecast = result;
    for (size_t i = 0; i < forecast->count; i++)
        free(forecast->entries[i].change);
    free(forecast->entries);
    table_destroy(forecast->notes);
    free(forecast);
}

/* A trace that does not say what its source lacks is taken to lack nothing. */
static bool read_machine(void *context, struct analysis *analysis, const struct run_region *region, struct table *notes,
                         struct error *err)
{
    (void)region, (void)err;
    struct forecast *forecast = context;
    struct error why;
    forecast->source = whatif_recorded_source(analysis->info);
    if (!whatif_recorded_machine(analysis->mfir, &forecast->machine, &why)) {
        table_note(notes, "%s", why.text);
        forecast->replayable = false;
    }
    return true;
}

struct forecast *forecast_of(struct run_view *view, struct error *err)
{
    static const char key;
    struct forecast *forecast = memo_find(run_view_memos(view), &key);
    if (forecast)
        return forecast;
    forecast = xmalloc(sizeof *forecast);
    *forecast = (struct forecast){table_create(NULL, 0), .replayable = true};
    if (run_view_visit(view, read_machine, forecast, forecast->notes, err))
        return memo_keep(run_view_memos(view), &key, forecast, destroy);
    destroy(forecast);
    return NULL;
}

enum change_class forecast_classify(const struct forecast *forecast, const char *change)
{
    struct scenario scenario;
    struct error ignored;
    bool valid = scenario_parse(&scenario, change, &forecast->machine, NULL, &ignored), refused = scenario.refused;
    scenario_free(&scenario);
    return !valid || !*change ? CHANGE_INVALID : refused ? CHANGE_NOT_MODELLED : CHANGE_MODELLED;
}

static size_t index_of(const struct forecast *forecast, const char *change)
{
    size_t place = 0;
    while (place < forecast->count && strcmp(forecast->entries[place].change, change) != 0)
        place++;
    return place;
}

void forecast_ask(struct forecast *forecast, const char *change)
{
    if (index_of(forecast, change) < forecast->count || forecast_classify(forecast, change) != CHANGE_MODELLED)
        return;
    ARRAY_RESERVE(forecast->entries, forecast->capacity, forecast->count + 1);
    forecast->entries[forecast->count++] = (struct forecast_entry){.change = xstrdup(change)};
}

bool forecast_run(struct forecast *forecast, struct run_view *view, bool for_findings, struct error *err)
{
    size_t count = forecast->count - forecast->predicted;
    if (!count)
        return true;
    struct forecast_entry *asked = forecast->entries + forecast->predicted;
    struct scenario *scenarios = xcalloc(count, sizeof *scenarios);
    struct prediction *predictions = xcalloc(count, sizeof *predictions);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = scenario_parse(&scenarios[i], asked[i].change, &forecast->machine, NULL, err);
    ok = ok && (for_findings ? findings_predict : whatif_predict)(view, scenarios, count, predictions,
                                                                  &forecast->unchanged_cycles, err);
    for (size_t i = 0; i < count; i++) {
        asked[i].prediction = predictions[i];
        scenario_free(&scenarios[i]);
    }
    forecast->predicted += ok ? count : 0;
    free(predictions);
    free(scenarios);
    return ok;
}

const struct prediction *forecast_find(const struct forecast *forecast, const char *change)
{
    size_t place = index_of(forecast, change);
    return place < forecast->predicted ? &forecast->entries[place].prediction : NULL;
}
