#include "reduce/modules/diagnosis_text.h"
#include "common/number.h"
#include "common/text.h"
#include "reduce/modules/diagnosis.h"
#include "reduce/modules/registry.h"
#include "reduce/whatif/caution_note.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LABEL_WIDTH = 10,
    LINE_WIDTH = 110,
    OTHER_CAUSES = 4,
    SHOWN_HOPS = 3,
    TYPICAL_PERCENT = 2,
    SHOWN_SUGGESTIONS = 3,
    TEXT_BYTES = 512
};

struct page {
    struct run_view *view;
    struct diagnosis diagnosis;
    const char *span; /* what shares are shares of */
    FILE *out;
    struct error *err;
    bool failed; /* a region could not be opened, so some names are missing */
};

/* A paragraph under its label, wrapped, with the control characters of users' names removed. */
__attribute__((format(printf, 3, 4))) static void say(struct page *page, const char *label, const char *format, ...)
{
    char raw[4 * TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char *text = cell_display(cell_text(raw));
    for (const char *line = text; *line; label = "") {
        size_t length = strcspn(line, " ");
        while (line[length] && length + 1 + strcspn(line + length + 1, " ") <= LINE_WIDTH - LABEL_WIDTH)
            length += 1 + strcspn(line + length + 1, " ");
        fprintf(page->out, "%-*s%.*s\n", LABEL_WIDTH, label, (int)length, line);
        line += length + (line[length] != '\0');
    }
    free(text);
}

struct phrase {
    char text[TEXT_BYTES];
};

__attribute__((format(printf, 2, 3))) static void append(struct phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

/* Empty where it is not known. */
static struct phrase function_of(struct page *page, int64_t pc)
{
    struct phrase phrase = {""};
    const struct analysis *analysis = page->failed ? NULL : run_view_locate(page->view, pc, page->err);
    struct cell function = analysis ? cell_function(analysis, pc) : cell_null();
    page->failed = !analysis;
    if (function.type == CELL_TEXT)
        append(&phrase, "%s", function.text);
    return phrase;
}

/* As in "0x10432 `ld a0,0(a0)` in chase (chase.c:7)". */
static struct phrase describe(struct page *page, int64_t pc)
{
    struct phrase phrase = {""}, function = function_of(page, pc);
    const struct software_site *site =
        page->failed ? NULL : software_site(run_view_locate(page->view, pc, page->err)->software, pc);
    if (pc == MFIR_NULL)
        return (struct phrase){"an instruction whose address the trace does not give"};
    append(&phrase, "0x%" PRIx64, (uint64_t)pc);
    if (site && site->disassembly)
        append(&phrase, " `%s`", site->disassembly);
    if (*function.text)
        append(&phrase, " in %s", function.text);
    if (site && site->file)
        append(&phrase, " (%s:%" PRId64 ")", basename(site->file), site->line);
    return phrase;
}

static double percent(const struct page *page, int64_t cycles)
{
    return 100 * cell_number(cell_share(cycles, page->view->scale.from));
}

static int64_t number(const struct table *table, size_t row, const char *column)
{
    return cell_value(table_get(table, row, column));
}

static void say_slots(struct page *page)
{
    const struct table *tma = page->diagnosis.tma;
    struct phrase slots = {""};
    for (size_t row = 0; row < tma->row_count; row++)
        if (number(tma, row, "level") == 1)
            append(&slots, "%s%s %.0f%%", *slots.text ? ", " : " Slots: ", table_get(tma, row, "node").text,
                   100 * cell_number(table_get(tma, row, "share")));
    const struct run_view *view = page->view;
    if (view->whole)
        say(page, "Whole", "%" PRId64 " cycles of a %" PRId64 "-wide core, as a weighted estimate.%s%s", view->cycles,
            view->width, slots.text, *slots.text ? "." : "");
    else
        say(page, "Window", "%" PRId64 " cycles of a %" PRId64 "-wide core.%s%s", view->cycles, view->width, slots.text,
            *slots.text ? "." : "");
}

static void say_where(struct page *page, const struct top_cause *top)
{
    struct phrase where = describe(page, top->pc);
    struct phrase function = function_of(page, top->pc);
    const char *cause = vocabulary_name(&cause_words, top->cause);
    if (top->cause == CAUSE_BEFORE_WINDOW)
        say(page, "Where", "Before the trace begins: measure a longer window.");
    else if (2 * top->pc_cycles >= top->cycles)
        say(page, "Where", "%s: %s at this instruction is %.0f%% of %s.", where.text, cause,
            percent(page, top->pc_cycles), page->span);
    else if (*function.text)
        say(page, "Where",
            "%s is spread over %" PRId64 " instructions; those in %s are %.0f%% of %s. The worst, with %.1f%%, "
            "is %s.",
            cause, top->instructions, function.text, percent(page, top->function_cycles), page->span,
            percent(page, top->pc_cycles), where.text);
    else
        say(page, "Where", "%s is spread over %" PRId64 " instructions. The worst, with %.1f%% of %s, is %s.", cause,
            top->instructions, percent(page, top->pc_cycles), page->span, where.text);
}

/* Names the evictor only where it accounts for most of the instruction's eviction misses in the nearest cache. */
static bool say_evictor(struct page *page, const struct top_cause *top)
{
    if (!cause_traits[top->cause].missed_cache)
        return true;
    const struct table *evictions = run_view_table(page->view, &evictions_module, page->err);
    if (!evictions)
        return false;
    struct cell cache = cell_text(cause_traits[top->cause].missed_cache);
    int64_t all = 0, most = 0, cycles = 0, evictor = MFIR_NULL;
    for (size_t row = 0; row < evictions->row_count; row++) {
        if (number(evictions, row, "victim_pc") != top->pc || cell_compare(table_get(evictions, row, "cache"), cache))
            continue;
        all += number(evictions, row, "misses");
        cycles += number(evictions, row, "cycles");
        if (number(evictions, row, "misses") > most) {
            most = number(evictions, row, "misses");
            evictor = number(evictions, row, "evictor_pc");
        }
    }
    struct phrase who = evictor == top->pc ? (struct phrase){"its own fills"} : describe(page, evictor);
    if (2 * most > all && 4 * cycles > scale_count(page->view->scale, top->pc_cycles))
        say(page, "", "%s%" PRId64 " of its misses were of lines that had been thrown out of the %s by %s.",
            page->view->whole ? "An estimated " : "", most, cache.text, who.text);
    return true;
}

static bool say_finding(struct page *page, const struct top_cause *top)
{
    struct cause_explanation words = cause_explain(top->cause, page->view->in_order);
    say(page, "What", "%.0f%% of %s goes to %s (%s, %s%" PRId64 " cycles of the critical path).",
        percent(page, top->cycles), page->span, words.phrase, vocabulary_name(&cause_words, top->cause),
        page->view->whole ? "an estimated " : "", scale_count(page->view->scale, top->cycles));
    say_where(page, top);
    say(page, "Why", "%s", words.mechanism);
    return say_evictor(page, top);
}

static void say_other_causes(struct page *page, const char *label, size_t first)
{
    struct phrase others = {""};
    for (size_t i = first; i < page->diagnosis.causes.count && i < first + OTHER_CAUSES; i++) {
        const struct top_cause *top = &page->diagnosis.causes.at[i];
        struct phrase function = function_of(page, top->pc);
        if (percent(page, top->cycles) < 1)
            continue;
        append(&others, "%s%s %.0f%%", *others.text ? ", " : "", vocabulary_name(&cause_words, top->cause),
               percent(page, top->cycles));
        if (*function.text && 2 * top->function_cycles > top->cycles)
            append(&others, " (%.60s)", function.text);
    }
    if (*others.text)
        say(page, label, "%s.", others.text);
}

static int64_t hop_cycles(const struct table *chain, size_t hop)
{
    return number(chain, hop, "to_cycle") - number(chain, hop, "from_cycle");
}

static void say_chain(struct page *page)
{
    const struct table *chain = page->diagnosis.chain;
    size_t binding = page->diagnosis.binding_hop;
    struct phrase who = describe(page, number(chain, 0, "pc"));
    const struct region_choice *evidence = &page->diagnosis.evidence;
    if (page->view->whole)
        say(page, "Evidence", "From region %zu of %zu, where %s; --region %zu opens it.", evidence->number,
            page->view->regions.count, evidence->why, evidence->number);
    say(page, page->view->whole ? "" : "Evidence",
        "The instruction that waits most is %s: at worst, %" PRId64 " cycles of %s (seq %" PRId64 ").", who.text,
        hop_cycles(chain, 0), table_get(chain, 0, "cause").text, number(chain, 0, "seq"));
    if (!binding)
        return;
    if (!strcmp(table_get(chain, 1, "cause").text, "rob-head")) {
        who = describe(page, number(chain, 1, "pc"));
        say(page, "", "For %" PRId64 " of them the head of the ROB was %s.", hop_cycles(chain, 1), who.text);
    }
    struct phrase parts = {""};
    for (size_t hop = 1; hop < chain->row_count; hop++) {
        const char *cause = table_get(chain, hop, "cause").text;
        bool encloses = !strcmp(cause, "miss") || !strcmp(cause, "rob-head") ||
                        (number(chain, hop, "src") != number(chain, binding, "src") &&
                         number(chain, hop, "src") == number(chain, binding, "seq"));
        if (number(chain, hop, "seq") == number(chain, binding, "seq") && !encloses)
            append(&parts, "%s%s %" PRId64, *parts.text ? ", " : "", cause, hop_cycles(chain, hop));
    }
    who = describe(page, number(chain, binding, "pc"));
    if (*parts.text)
        say(page, "", "That wait leads to %s, whose cycles were: %s.", who.text, parts.text);
}

/* The worst instance is one event, and the critical path is the whole window. */
static bool say_if_untypical(struct page *page)
{
    int64_t pc = number(page->diagnosis.chain, page->diagnosis.binding_hop, "pc"), cycles = 0;
    const struct tally *path = critical_path_weighted(page->view, page->err);
    if (!path)
        return false;
    for (size_t i = 0; i < path->count; i++)
        cycles += tally_key(path, i)[PATH_PC] == pc ? tally_values(path, i)[PATH_CYCLES] : 0;
    if (percent(page, cycles) < TYPICAL_PERCENT)
        say(page, "", "That case is not typical: 0x%" PRIx64 " has only %.1f%% of the critical path.", (uint64_t)pc,
            percent(page, cycles));
    return true;
}

static bool say_holders(struct page *page)
{
    const struct table *holders = run_view_table(page->view, &holders_module, page->err);
    if (!holders)
        return false;
    for (size_t row = 0, shown = 0; row < holders->row_count && shown < SHOWN_HOPS;) {
        int64_t hop = number(holders, row, "hop"), all = 0, wrong = 0, outlived = 0, iterations = 0;
        const char *resource = table_get(holders, row, "resource").text;
        for (; row < holders->row_count && number(holders, row, "hop") == hop; row++) {
            all += number(holders, row, "holders");
            wrong += number(holders, row, "wrong_path") == 1 ? number(holders, row, "holders") : 0;
            outlived += max_i64(number(holders, row, "outlived_squash"), 0);
            iterations = max_i64(iterations, number(holders, row, "iterations"));
        }
        if (all < 2 || (strcmp(resource, "l1d.mshr") != 0 && strcmp(resource, "dram.queue") != 0))
            continue;
        struct phrase detail = {""};
        if (iterations > 1)
            append(&detail, ", from %" PRId64 " iterations of one loop", iterations);
        if (wrong)
            append(&detail, "; %" PRId64 " were on the wrong path, and %" PRId64 " outlived their squash", wrong,
                   outlived);
        say(page, "", "Meanwhile %" PRId64 " requests held %s%s.", all, resource, detail.text);
        shown++;
    }
    return true;
}

static bool say_causes(struct page *page)
{
    const struct diagnosis *diagnosis = &page->diagnosis;
    const struct top_cause *causes = diagnosis->causes.at;
    if (diagnosis->kind == DIAGNOSIS_HEALTHY) {
        say(page, "What",
            "Nothing is wrong: most slots retire, and no stall or single instruction costs a tenth of %s. "
            "Only a wider core or fewer instructions would be much faster.",
            page->span);
        say_other_causes(page, "Limits", 0);
        return true;
    }
    if (diagnosis->kind == DIAGNOSIS_EMPTY)
        say(page, "What", "No cycle of the critical path is charged to these instructions: they cost no time.");
    if (diagnosis->kind == DIAGNOSIS_TIE)
        say(page, "Tie", "Two causes tie, %s and %s: removing either leaves the other.",
            vocabulary_name(&cause_words, causes[0].cause), vocabulary_name(&cause_words, causes[1].cause));
    for (size_t i = 0; i < diagnosis->reported; i++)
        if (!say_finding(page, &causes[i]))
            return false;
    say_other_causes(page, "Also", diagnosis->reported);
    if (!diagnosis->chain->row_count)
        return true;
    say_chain(page);
    return say_holders(page) && (!diagnosis->binding_hop || say_if_untypical(page));
}

static bool say_suggestions(struct page *page)
{
    const struct table *suggestions = run_view_table(page->view, &suggestions_module, page->err);
    if (!suggestions)
        return false;
    size_t shown = min_u64(suggestions->row_count, SHOWN_SUGGESTIONS);
    for (size_t row = 0; row < shown; row++)
        say(page, row ? "" : "Try", "%zu. %.0f%% fewer cycles%s, by replay, with %s: %s", row + 1,
            100 * cell_number(table_get(suggestions, row, "gain")), page->view->whole ? " in the whole run" : "",
            table_get(suggestions, row, "meaning").text, table_get(suggestions, row, "change").text);
    for (size_t row = 0; row < shown; row++) {
        char *caution = caution_note(suggestions, shown, row);
        if (caution)
            say(page, "", "Caution: %s.", caution);
        free(caution);
    }
    if (!suggestions->row_count && suggestions->note_count <= page->view->whole /* no note but the label */)
        say(page, "Try", "None of the usual changes to the machine gains 1%% in replay.");
    return true;
}

static bool say_caveats(struct page *page)
{
    struct run_view *view = page->view;
    struct table *caveats = table_create(NULL, 0);
    bool ok = run_view_note_caveats(view, caveats, page->err) && critical_path_note_inference(view, caveats, page->err);
    if (view->label)
        say(page, view->whole ? "Regions" : "Region", "This is %s.", view->label);
    for (size_t i = view->label ? 1 : 0; i < caveats->note_count; i++)
        say(page, "Caution", "%s.", caveats->notes[i]);
    table_destroy(caveats);
    return ok;
}

char *diagnosis_describe(struct run_view *view, struct error *err)
{
    struct page page = {view, .span = view->whole ? "the whole run" : "the window", .err = err};
    if (!diagnosis_make(view, &page.diagnosis, err))
        return NULL;
    struct text_stream stream;
    page.out = text_open(&stream);
    bool said = say_caveats(&page);
    say_slots(&page);
    said = said && say_causes(&page) && (page.diagnosis.kind == DIAGNOSIS_EMPTY || say_suggestions(&page));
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
