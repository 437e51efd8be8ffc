#include "reduce/modules/diagnosis_text.h"
#include "common/text.h"
#include "reduce/findings/findings.h"
#include "reduce/fixes/fixes.h"
#include "reduce/fixes/fixes_text.h"
#include "reduce/modules/diagnosis_page.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEAP_PREFIX "heap:"

/* Without a finding, a run whose stalls have STALLED_PERCENT of its cycles is told by its largest cause. */
enum { SHOWN_FINDINGS = 4, STALLED_PERCENT = 25 };

static double percent_of_run(const struct page *page, int64_t cycles)
{
    return 100 * cell_number(cell_share(cycles, page->view->cycles));
}

static const char *phrase_of(const struct page *page, const struct finding *finding)
{
    const struct mechanism_traits *traits = &mechanism_traits[finding->mechanism];
    return page->view->in_order && traits->in_order_phrase ? traits->in_order_phrase : traits->phrase;
}

/* "in upcase (shout.c:10)"; without source lines, "0x104 `jal ra, 0x200` in upcase" after `before_address`. */
static char *name_place(struct page *page, const struct finding *finding, const char *before_function,
                        const char *before_address)
{
    if (finding->file && finding->function)
        return xformat("%s%s (%s:%" PRId64 ")", before_function, finding->function, basename(finding->file),
                       finding->line);
    char *instruction = page_describe_instruction(page, finding->place_pc),
         *text = xformat("%s%s", before_address, instruction);
    free(instruction);
    return text;
}

/* Takes a place, and adds to it as in ", inside `strlen`, on `line`". The caller frees the result. */
static char *locate(const struct finding *finding, char *text)
{
    if (finding->spread)
        text_append(&text, finding->function ? " and the many functions that run under it" : " and many other places");
    if (finding->via)
        text_append(&text, ", inside `%s`", finding->via);
    if (finding->object && !strncmp(finding->object, HEAP_PREFIX, strlen(HEAP_PREFIX)))
        text_append(&text, ", on the memory that %s allocates", finding->object + strlen(HEAP_PREFIX));
    else if (finding->object)
        text_append(&text, ", on `%s`", finding->object);
    return text;
}

static char *describe_gain(const struct page *page, const struct finding *finding)
{
    char *text =
        xformat("Removing this cause would save %s %.0f%% of the cycles, %s.", gain_basis_traits[finding->basis].bound,
                100 * finding->gain, gain_basis_traits[finding->basis].phrase);
    if (2 * finding->saved_cycles < finding->cycles)
        text_append(&text, " That is less than its %.0f%% of the time, because another limit would take its place.",
                    percent_of_run(page, finding->cycles));
    return text;
}

static void say_first_finding(struct page *page, const struct finding *finding)
{
    const struct mechanism_traits *traits = &mechanism_traits[finding->mechanism];
    char *where = locate(finding, name_place(page, finding, "The cause is in ", "")),
         *gain = describe_gain(page, finding);
    page_say(page, "What", "%.0f%% of %s goes to %s (%s).", percent_of_run(page, finding->cycles), page->span,
             phrase_of(page, finding), traits->name);
    page_say(page, "Where", "%s.", where);
    if (finding->region)
        page_say(page, "Why", "%s These figures are from region %zu of %zu, where it costs most.", finding->evidence,
                 finding->region, page->view->regions.count);
    else
        page_say(page, "Why", "%s", finding->evidence);
    page_say(page, "Remedy", "%s", finding->remedy);
    page_say(page, "Gain", "%s", gain);
    free(where);
    free(gain);
}

static void say_findings(struct page *page, const struct findings *findings)
{
    say_first_finding(page, findings->at);
    for (size_t i = 1; i < findings->count && i < SHOWN_FINDINGS; i++) {
        const struct finding *finding = &findings->at[i];
        const struct mechanism_traits *traits = &mechanism_traits[finding->mechanism];
        char *where = locate(finding, name_place(page, finding, "in ", "at "));
        char *gain = xformat("%s %.0f%%", gain_basis_traits[finding->basis].bound, 100 * finding->gain);
        *gain = (char)toupper(*gain);
        bool last = i + 1 == findings->count || i + 1 == SHOWN_FINDINGS;
        page_say(page, i == 1 ? "Also" : "", "%zu. %s could be saved on %s (%s), %s.%s", i + 1, gain,
                 phrase_of(page, finding), traits->name, where,
                 last ? " `microflow analyze RUN findings` explains each." : "");
        free(gain);
        free(where);
    }
}

/* It bears on every figure, whatever its rank. */
static void say_cold_start(struct page *page, const struct findings *findings)
{
    for (size_t i = 1; i < findings->count; i++) {
        if (findings->at[i].mechanism == MECHANISM_COLD_START) {
            page_say(page, "Caution",
                     "The caches were not warmed for all that was skipped, which may cost up to %.0f%% of %s. Simulate "
                     "again with "
                     "`--warm all`.",
                     percent_of_run(page, findings->at[i].cycles), page->span);
            return;
        }
    }
}

static bool is_stalled(const struct page *page)
{
    const struct top_causes *causes = &page->diagnosis.causes;
    int64_t stalls = 0;
    for (const struct top_cause *top = causes->at; top < causes->at + causes->count; top++)
        stalls +=
            cause_traits[top->cause].nature == NATURE_STALL || top->cause == CAUSE_BEFORE_WINDOW ? top->cycles : 0;
    return page_percent(page, stalls) >= STALLED_PERCENT;
}

static bool say_no_finding(struct page *page)
{
    enum diagnosis_kind kind = page->diagnosis.kind;
    if (page->view->filter.given || kind == DIAGNOSIS_EMPTY || (kind != DIAGNOSIS_HEALTHY && is_stalled(page)))
        return page_say_largest_causes(page);
    char *busiest = page_busiest_function(page);
    if (kind == DIAGNOSIS_HEALTHY)
        page_say(page, "What",
                 "Nothing is wrong, and nothing stands out: the core is busy, and no stall costs a tenth of %s.%s "
                 "Only a wider core or fewer instructions would be much faster.",
                 page->span, busiest);
    else
        page_say(page, "What",
                 "The core seldom stalls, and nothing stands out: no one cause costs a tenth of %s.%s "
                 "Fewer instructions, or fewer jumps between them, would be faster.",
                 page->span, busiest);
    free(busiest);
    return true;
}

static void say_notes(struct page *page, const char *label, const struct table *table, size_t first)
{
    for (size_t i = first; i < table->note_count; i++)
        page_say(page, i == first ? label : "", "%c%s.", toupper((unsigned char)*table->notes[i]), table->notes[i] + 1);
}

static bool say_caveats(struct page *page)
{
    struct run_view *view = page->view;
    struct table *caveats = table_create(NULL, 0), *lacks = table_create(NULL, 0);
    bool ok = run_view_note_caveats(view, caveats, page->err) && critical_path_note_inference(view, caveats, page->err);
    for (size_t i = view->label ? 1 : 0; i < caveats->note_count; i++)
        page_say(page, "Caution", "%s.", caveats->notes[i]);
    findings_note(view, lacks);
    say_notes(page, "Lacks", lacks, 0);
    table_destroy(caveats);
    table_destroy(lacks);
    return ok;
}

static void say_paragraph(void *page, const char *label, const char *text)
{
    page_say(page, label, "%s", text);
}

/* --class chooses among symptoms, which findings do not have. */
static bool say_all(struct page *page, const struct findings *findings)
{
    struct run_view *view = page->view;
    bool found = findings->count && !(view->filter.given & FILTER_CLASS),
         empty = !found && page->diagnosis.kind == DIAGNOSIS_EMPTY;
    if (view->label)
        page_say(page, view->whole ? "Regions" : "Region", "This is %s.", view->label);
    if (found)
        say_findings(page, findings);
    say_cold_start(page, findings);
    if ((!found && !say_no_finding(page)) || !say_caveats(page) ||
        (!empty && !fixes_say(view, say_paragraph, page, page->err)))
        return false;
    page_say_totals(page);
    const struct table *chain = page->diagnosis.chain;
    int64_t pc = chain->row_count ? cell_value(table_get(chain, page->diagnosis.binding_hop, "pc")) : MFIR_NULL;
    bool supports =
        found ? pc >= findings->at->from_pc && pc < findings->at->to_pc : page->diagnosis.kind != DIAGNOSIS_HEALTHY;
    return !(supports || view->filter.given) || page_say_worst_wait(page, view->filter.given);
}

char *diagnosis_describe(struct run_view *view, struct error *err)
{
    struct page page = {view, .span = view->whole ? "the whole run" : "the window", .err = err};
    /* In this order, all share one walk of the critical path and one pass of replay. */
    const struct findings *findings =
        findings_detected(view, err) && fixes_proposed(view, err) ? findings_ranked(view, err) : NULL;
    if (!findings || !diagnosis_make(view, &page.diagnosis, err))
        return NULL;
    struct text_stream stream;
    page.out = text_open(&stream);
    bool said = say_all(&page, findings);
    char *text = text_close(&stream);
    if (said && !page.failed)
        return text;
    free(text);
    return NULL;
}

char *diagnosis_text(struct analysis *analysis, struct error *err)
{
    struct run_view *view = run_view_of_analysis(analysis);
    char *text = diagnosis_describe(view, err);
    run_view_close(view);
    return text;
}
