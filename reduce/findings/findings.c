#include "reduce/findings/findings.h"
#include "common/text.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/quantities.h"
#include "reduce/findings/replayed_gain.h"
#include <stdlib.h>
#include <string.h>

/* A finding must gain STANDS_OUT_PERCENT of the run, and the first FIRST_PERCENT; or else have DOMINANT_PERCENT of the
 * critical path, for another limit is then nearly as tight, and both must go. Its parts, in several regions or at
 * several instructions, are gathered from PART_PERCENT of their window. The MOST_REPLAYED largest are replayed. */
enum { STANDS_OUT_PERCENT = 5, FIRST_PERCENT = 10, DOMINANT_PERCENT = 40, PART_PERCENT = 1, MOST_REPLAYED = 6 };

#define MECHANISM_ADDRESS(name) &name##_mechanism,
static const struct mechanism *const mechanisms[] = {MECHANISMS(MECHANISM_ADDRESS)};

struct search {
    struct findings findings;
    int64_t *largest_part; /* of each finding, while they are gathered */
    size_t part_capacity;
    struct table *notes;
    struct machine machine;
    bool replayable, ranked;
};

static void destroy_search(void *result)
{
    struct search *search = result;
    findings_release(&search->findings);
    table_destroy(search->notes);
    free(search->largest_part);
    free(search);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

/* Waits for code and waits for data are never the same, and nor are the calls of different library functions. */
static bool same_cause(const struct finding *a, const struct finding *b)
{
    if (a->mechanism == MECHANISM_WORK && !same_text(a->via, b->via) && a->place_pc != b->place_pc)
        return false;
    return a->mechanism == b->mechanism && same_text(a->function, b->function) && same_text(a->module, b->module) &&
           same_text(a->object, b->object) && a->spread == b->spread &&
           (a->needs.level == LEVEL_L1I) == (b->needs.level == LEVEL_L1I);
}

/* Takes the part. The largest part of a finding gives its place and its words. */
static void merge(struct search *search, struct finding part)
{
    struct findings *all = &search->findings;
    size_t i = 0;
    while (i < all->count && !same_cause(&all->at[i], &part))
        i++;
    if (i == all->count) {
        ARRAY_RESERVE(all->at, all->capacity, i + 1);
        ARRAY_RESERVE(search->largest_part, search->part_capacity, i + 1);
        all->at[all->count++] = part;
        search->largest_part[i] = part.cycles;
        return;
    }
    struct finding *kept = &all->at[i];
    if (part.cycles > search->largest_part[i]) {
        struct finding smaller = *kept;
        search->largest_part[i] = part.cycles;
        *kept = part;
        part = smaller;
    }
    kept->cycles += part.cycles;
    kept->saved_cycles += part.saved_cycles;
    kept->ideal_cycles += part.ideal_cycles;
    if (kept->ideal != IDEAL_NONE && part.from_pc >= 0 && kept->from_pc >= 0) {
        kept->from_pc = min_i64(kept->from_pc, part.from_pc);
        kept->to_pc = max_i64(kept->to_pc, part.to_pc);
    }
    finding_release(&part);
}

static bool run_mechanisms(struct window_facts *facts, struct error *err)
{
    const struct path_observer *observers[COUNT_OF(mechanisms)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(mechanisms); i++)
        if (mechanisms[i]->observer)
            observers[count++] = mechanisms[i]->observer;
    critical_path_observe(facts->analysis, observers, count);
    for (size_t i = 0; i < COUNT_OF(mechanisms); i++)
        if (!mechanisms[i]->find(facts, err))
            return false;
    return true;
}

static void note_what_is_lacking(const struct analysis *analysis, struct table *notes)
{
    const struct software_tables *tables = software_tables(analysis->software);
    bool symbols = false, lines = false;
    for (size_t i = 0; i < tables->function_count; i++)
        symbols |= tables->functions[i].symbol != NULL;
    for (size_t i = 0; i < tables->site_count; i++)
        lines |= tables->sites[i].file != NULL;
    if (!tables->function_count)
        table_note(notes, "the trace comes without its program, so places are addresses");
    else if (!symbols)
        table_note(notes, "the program is stripped, so functions are named by their addresses; keep its symbols and "
                          "build it with -g");
    else if (!lines)
        table_note(notes, "the code that ran has no source lines; build the program with -g");
    if (tables->function_count && tables->lacks_inlines_and_objects)
        table_note(notes, "an earlier release stored this run, without inlined functions, data addresses or the names "
                          "of variables; simulate it again to get them");
}

/* An installed program's user may well have no source, and can then only change what it is asked to do. */
static void fit_remedy_to_recording(struct finding *finding)
{
    if (finding->module && finding->mechanism == MECHANISM_COLD_START)
        text_append(&finding->remedy, " If the recording was cut, record again with that option too.");
    if (!finding->module || finding->file || finding->mechanism == MECHANISM_COLD_START)
        return;
    char *remedy = xformat("This code of %s came without source lines. If you only use it, try other options, less "
                           "input or another version. If you can change it, build it with -g to see the line. %s",
                           finding->module, finding->remedy);
    free(finding->remedy);
    finding->remedy = remedy;
}

static bool search_region(void *context, struct analysis *analysis, const struct run_region *region,
                          struct table *notes, struct error *err)
{
    struct search *search = context;
    struct error why_not;
    const json_t *settings = json_object_get(analysis->info->description, "machine");
    bool known = analysis->info->replayable && machine_read_stored(&search->machine, settings, &why_not);
    search->replayable &= whatif_recorded_machine(analysis->mfir, &search->machine, &why_not);
    struct findings parts = {0};
    int64_t cycles = interval_length(analysis->window);
    struct window_facts facts = {
        analysis, known ? &search->machine : NULL, cycles, max_i64(cycles * PART_PERCENT / 100, 1), &parts, notes};
    note_what_is_lacking(analysis, notes);
    bool ok = run_mechanisms(&facts, err);
    for (struct finding *part = parts.at; part < parts.at + parts.count; part++) {
        part->cycles *= region->weight;
        part->saved_cycles *= region->weight;
        part->ideal_cycles *= region->weight;
        part->region = region->number;
        if (analysis_accepts(analysis, part->pc) || analysis_accepts(analysis, part->place_pc))
            merge(search, *part);
        else
            finding_release(part);
    }
    free(parts.at);
    return ok;
}

static int by_falling_gain(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->saved_cycles != b->saved_cycles)
        return a->saved_cycles > b->saved_cycles ? -1 : 1;
    if (a->mechanism != b->mechanism)
        return a->mechanism < b->mechanism ? -1 : 1;
    return a->pc != b->pc ? (a->pc < b->pc ? -1 : 1) : (a->seq > b->seq) - (a->seq < b->seq);
}

static bool stands_out(const struct finding *finding, const struct run_view *view, int least_percent)
{
    return 100 * finding->saved_cycles >= least_percent * view->cycles ||
           100 * finding->cycles >= DOMINANT_PERCENT * view->cycles;
}

static void keep_what_stands_out(struct findings *findings, const struct run_view *view)
{
    size_t kept = 0;
    for (struct finding *finding = findings->at; finding < findings->at + findings->count; finding++) {
        finding->gain = cell_number(cell_share(finding->saved_cycles, view->cycles));
        if (stands_out(finding, view, view->filter.given ? PART_PERCENT : STANDS_OUT_PERCENT))
            findings->at[kept++] = *finding;
        else
            finding_release(finding);
    }
    findings->count = kept;
    if (kept)
        qsort(findings->at, kept, sizeof *findings->at, by_falling_gain);
}

/* Small findings are worth listing only beside a large one. */
static void drop_if_all_are_weak(struct findings *findings, const struct run_view *view)
{
    for (size_t i = 0; i < findings->count; i++)
        if (view->filter.given || stands_out(&findings->at[i], view, FIRST_PERCENT))
            return;
    findings_release(findings);
}

static struct search *search_view(struct run_view *view, struct error *err)
{
    struct search *search = memo_find(run_view_memos(view), mechanisms);
    if (search)
        return search;
    search = xcalloc(1, sizeof *search);
    *search = (struct search){.notes = table_create(NULL, 0), .replayable = true};
    if (!run_view_visit(view, search_region, search, search->notes, err)) {
        destroy_search(search);
        return NULL;
    }
    for (size_t i = 0; i < search->findings.count; i++) {
        struct finding *finding = &search->findings.at[i];
        fit_remedy_to_recording(finding);
        finding->cycles = scale_count(view->scale, finding->cycles);
        finding->saved_cycles = scale_count(view->scale, max_i64(finding->saved_cycles, 0));
    }
    keep_what_stands_out(&search->findings, view);
    return memo_keep(run_view_memos(view), mechanisms, search, destroy_search);
}

const struct findings *findings_detected(struct run_view *view, struct error *err)
{
    struct search *search = search_view(view, err);
    return search ? &search->findings : NULL;
}

/* Findings in the same code share a scenario. */
struct removals {
    char *settings[MOST_REPLAYED];
    size_t count;
    struct finding *findings[MOST_REPLAYED];
    size_t scenario_of[MOST_REPLAYED], finding_count;
};

/* Takes the settings. */
static void add_removal(struct removals *removals, struct finding *finding, char *settings,
                        const struct machine *machine, struct scenario *scenarios)
{
    size_t at = 0;
    while (at < removals->count && strcmp(removals->settings[at], settings) != 0)
        at++;
    struct error ignored;
    if (at < removals->count) {
        free(settings);
    } else if (scenario_parse(&scenarios[at], settings, machine, NULL, &ignored) && !scenarios[at].refused) {
        removals->settings[removals->count++] = settings;
    } else {
        scenario_free(&scenarios[at]);
        free(settings);
        return;
    }
    removals->findings[removals->finding_count] = finding;
    removals->scenario_of[removals->finding_count++] = at;
}

static struct removals choose_removals(struct search *search, const struct tally *path, struct scenario *scenarios)
{
    struct removals removals = {0};
    for (size_t i = 0; search->replayable && !search->ranked && i < search->findings.count; i++) {
        struct finding *finding = &search->findings.at[i];
        char *settings = removals.finding_count < MOST_REPLAYED ? replayed_gain_settings(finding, path) : NULL;
        if (settings)
            add_removal(&removals, finding, settings, &search->machine, scenarios);
    }
    return removals;
}

bool findings_predict(struct run_view *view, const struct scenario *scenarios, size_t count,
                      struct prediction *predictions, int64_t *unchanged_cycles, struct error *err)
{
    struct search *search = search_view(view, err);
    const struct tally *path = search ? critical_path_weighted(view, err) : NULL;
    if (!path)
        return false;
    struct scenario *all = xcalloc(count + MOST_REPLAYED, sizeof *all);
    struct prediction *results = xcalloc(count + MOST_REPLAYED, sizeof *results);
    struct removals removals = choose_removals(search, path, all + count);
    for (size_t i = 0; i < count; i++)
        all[i] = scenarios[i];
    *unchanged_cycles = view->cycles;
    bool ok =
        !(count + removals.count) || whatif_predict(view, all, count + removals.count, results, unchanged_cycles, err);
    for (size_t i = 0; i < count; i++)
        predictions[i] = results[i];
    for (size_t i = 0; ok && i < removals.finding_count; i++)
        replayed_gain_apply(removals.findings[i], path,
                            max_i64(*unchanged_cycles - results[count + removals.scenario_of[i]].cycles, 0));
    for (size_t i = 0; i < removals.count; i++) {
        free(removals.settings[i]);
        scenario_free(&all[count + i]);
    }
    keep_what_stands_out(&search->findings, view);
    drop_if_all_are_weak(&search->findings, view);
    search->ranked |= ok;
    free(all);
    free(results);
    return ok;
}

const struct findings *findings_ranked(struct run_view *view, struct error *err)
{
    int64_t unchanged_cycles;
    return findings_predict(view, NULL, 0, NULL, &unchanged_cycles, err) ? findings_detected(view, err) : NULL;
}

/* With so few regions, unlike phases share one, and whichever of them it falls in gets the time of all. */
void findings_note_sampling(const struct run_view *view, const struct findings *findings, struct table *table)
{
    enum { FEW_REGIONS = 3, MANY_INTERVALS = 10 };
    if (!view->whole || !findings->count || !findings->at->region || view->regions.count > FEW_REGIONS)
        return;
    const struct run_region *region = &view->regions.at[findings->at->region - 1];
    if (2 * region->share > 1 && region->intervals >= MANY_INTERVALS)
        table_note(table,
                   "the first finding rests on one sample of %s instructions, which stands for %.0f%% of the run; if "
                   "the program has several phases, "
                   "its share may be far too high, so use more regions, or longer ones",
                   count_in_words(region->instructions).text, 100 * region->share);
}

void findings_note(struct run_view *view, struct table *table)
{
    const struct search *search = memo_find(run_view_memos(view), mechanisms);
    notes_copy(table, search->notes);
}
