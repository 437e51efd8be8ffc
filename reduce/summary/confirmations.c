#include "reduce/summary/confirmations.h"
#include "common/alloc.h"
#include "reduce/summary/stored.h"
#include <stdlib.h>
#include <string.h>

static bool read_best(struct table **best, const char *run_directory, const char *module, size_t wanted,
                      struct error *err)
{
    struct table *all = stored_read(run_directory, module, err);
    *best = all ? table_top(all, wanted) : NULL;
    table_destroy(all);
    for (size_t row = 0; *best && row < (*best)->row_count; row++)
        if (table_get(*best, row, "change").type != CELL_TEXT)
            return error_damaged(err, "%s: one of its stored %s has no change", run_directory, module);
    return *best;
}

static void add_fix(struct confirmations *list, const char *run_directory, size_t row)
{
    const char *change = table_get(list->fixes, row, "change").text;
    if (list->suggestions && table_lookup(list->suggestions, "change", change, "change").type != CELL_NULL)
        return;
    char *directory = xformat("%s/" FIXES_DIRECTORY "/%zu", run_directory, row + 1);
    for (size_t i = 0; i < list->regions.count; i++)
        list->at[list->count++] =
            (struct confirmation){record_region_directory(directory, i), change, &list->regions.at[i]};
    if (list->regions.count)
        free(directory);
    else
        list->at[list->count++] = (struct confirmation){directory, change, NULL};
}

bool confirmations_open(struct confirmations *list, const char *run_directory, int64_t wanted, struct error *err)
{
    *list = (struct confirmations){0};
    if (wanted <= 0)
        return true;
    if (run_has_regions(run_directory)
            ? !run_regions_read(&list->regions, run_directory, NULL, err)
            : !read_best(&list->suggestions, run_directory, "suggestions", (size_t)wanted, err))
        return false;
    if (stored_exists(run_directory, "fixes") && !read_best(&list->fixes, run_directory, "fixes", (size_t)wanted, err))
        return false;
    size_t suggestions = list->suggestions ? list->suggestions->row_count : 0;
    size_t fixes = list->fixes ? list->fixes->row_count : 0;
    list->at = xcalloc(suggestions + fixes * (list->regions.count + 1), sizeof *list->at);
    for (size_t row = 0; row < suggestions; row++)
        list->at[list->count++] = (struct confirmation){record_confirm_directory(run_directory, row),
                                                        table_get(list->suggestions, row, "change").text, NULL};
    for (size_t row = 0; row < fixes; row++)
        add_fix(list, run_directory, row);
    return true;
}

void confirmations_close(struct confirmations *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i].directory);
    free(list->at);
    run_regions_release(&list->regions);
    table_destroy(list->suggestions);
    table_destroy(list->fixes);
}

struct record confirmation_read(const struct confirmation *confirmation)
{
    struct record record = record_read(confirmation->directory, NULL, false);
    if (record.request.run_id && cell_compare(cell_text(record.request.change), cell_text(confirmation->change))) {
        record.status = STATUS_PENDING;
        record.simulated = false;
        *record.reason = '\0';
    }
    return record;
}

/* The simulations of one change lie together. */
static void measure(const struct confirmations *list, const struct confirmation *first, size_t count,
                    int64_t baseline_cycles, struct measurements *measured)
{
    int64_t cycles = 0;
    char *failure = NULL;
    for (const struct confirmation *part = first; part < first + count && !failure; part++) {
        struct record record = confirmation_read(part);
        if (record.simulated)
            cycles += (part->region ? part->region->weight : 1) * record.result.cycles;
        else
            failure = xformat("%s%s%s", vocabulary_name(&status_words, record.status), *record.reason ? ": " : "",
                              record.reason);
        record_free(&record);
    }
    cycles = first->region ? scale_count(list->regions.scale, cycles) : cycles;
    measurements_add(measured, &(struct measurement){first->change, baseline_cycles, cycles, failure});
    free(failure);
}

void confirmations_measure(const struct confirmations *list, int64_t baseline_cycles, struct measurements *measured)
{
    size_t step = list->regions.count ? list->regions.count : 1;
    for (size_t i = 0; i < list->count; i += step)
        if (list->fixes && table_lookup(list->fixes, "change", list->at[i].change, "change").type != CELL_NULL)
            measure(list, &list->at[i], step, baseline_cycles, measured);
}
