#include "reduce/analysis/diagnosis_text.h"
#include "common/number.h"
#include "common/text.h"
#include "reduce/analysis/doubts.h"
#include "reduce/analysis/verdict.h"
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
    struct analysis *analysis;
    struct verdict verdict;
    FILE *out;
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

/* As in "0x10432 `ld a0,0(a0)` in chase (chase.c:7)". */
static struct phrase describe(const struct page *page, int64_t pc)
{
    struct phrase phrase = {""};
    const struct software_site *site = software_site(page->analysis->software, pc);
    struct cell function = cell_function(page->analysis, pc);
    if (pc == MFIR_NULL)
        return (struct phrase){"an instruction whose address the trace does not give"};
    append(&phrase, "0x%" PRIx64, (uint64_t)pc);
    if (site && site->disassembly)
        append(&phrase, " `%s`", site->disassembly);
    if (function.type == CELL_TEXT)
        append(&phrase, " in %s", function.text);
    if (site && site->file)
        append(&phrase, " (%s:%" PRId64 ")", basename(site->file), site->line);
    return phrase;
}

static double percent(const struct page *page, int64_t cycles)
{
    return 100 * cell_number(cell_share(cycles, interval_length(page->analysis->window)));
}

static int64_t number(const struct table *table, size_t row, const char *column)
{
    return cell_value(table_get(table, row, column));
}

static void say_slots(struct page *page)
{
    const struct table *tma = page->verdict.tma;
    struct phrase slots = {""};
    for (size_t row = 0; row < tma->row_count; row++)
        if (number(tma, row, "level") == 1)
            append(&slots, "%s%s %.0f%%", *slots.text ? ", " : " Slots: ", table_get(tma, row, "node").text,
                   100 * cell_number(table_get(tma, row, "share")));
    say(page, "Window", "%" PRId64 " cycles of a %" PRId64 "-wide core.%s%s", interval_length(page->analysis->window),
        page->analysis->info->width, slots.text, *slots.text ? "." : "");
}

static void say_where(struct page *page, const struct finding *finding)
{
    struct phrase where = describe(page, finding->pc);
    struct cell function = cell_function(page->analysis, finding->pc);
    const char *cause = vocabulary_name(&cause_words, finding->cause);
    if (finding->cause == CAUSE_BEFORE_WINDOW)
        say(page, "Where", "Before the trace begins: measure a longer window.");
    else if (2 * finding->pc_cycles >= finding->cycles)
        say(page, "Where", "%s: %s at this instruction is %.0f%% of the window.", where.text, cause,
            percent(page, finding->pc_cycles));
    else if (function.type == CELL_TEXT)
        say(page, "Where",
            "%s is spread over %" PRId64 " instructions; those in %s are %.0f%% of the window. The worst, with %.1f%%, "
            "is %s.",
            cause, finding->instructions, function.text, percent(page, finding->function_cycles),
            percent(page, finding->pc_cycles), where.text);
    else
        say(page, "Where", "%s is spread over %" PRId64 " instructions. The worst, with %.1f%% of the window, is %s.",
            cause, finding->instructions, percent(page, finding->pc_cycles), where.text);
}

/* Names the evictor only where it accounts for most of the instruction's eviction misses in the nearest cache. */
static bool say_evictor(struct page *page, const struct finding *finding, struct error *err)
{
    if (finding->cause < CAUSE_L2 || finding->cause > CAUSE_DRAM)
        return true;
    const struct table *evictions = analysis_table(page->analysis, "evictions", err);
    if (!evictions)
        return false;
    struct cell cache = cell_text(vocabulary_name(&level_words, LEVEL_L1D + (finding->cause - CAUSE_L2)));
    int64_t all = 0, most = 0, cycles = 0, evictor = MFIR_NULL;
    for (size_t row = 0; row < evictions->row_count; row++) {
        if (number(evictions, row, "victim_pc") != finding->pc ||
            cell_compare(table_get(evictions, row, "cache"), cache))
            continue;
        all += number(evictions, row, "misses");
        cycles += number(evictions, row, "cycles");
        if (number(evictions, row, "misses") > most) {
            most = number(evictions, row, "misses");
            evictor = number(evictions, row, "evictor_pc");
        }
    }
    struct phrase who = evictor == finding->pc ? (struct phrase){"its own fills"} : describe(page, evictor);
    if (2 * most > all && 4 * cycles > finding->pc_cycles)
        say(page, "", "%" PRId64 " of its misses were of lines that had been thrown out of the %s by %s.", most,
            cache.text, who.text);
    return true;
}

static bool say_finding(struct page *page, const struct finding *finding, struct error *err)
{
    struct cause_explanation words = cause_explain(finding->cause, page->analysis->in_order);
    say(page, "What", "%.0f%% of the window goes to %s (%s, %" PRId64 " cycles of the critical path).",
        percent(page, finding->cycles), words.phrase, vocabulary_name(&cause_words, finding->cause), finding->cycles);
    say_where(page, finding);
    say(page, "Why", "%s", words.mechanism);
    return say_evictor(page, finding, err);
}

static void say_other_causes(struct page *page, const char *label, size_t first)
{
    struct phrase others = {""};
    for (size_t i = first; i < page->verdict.finding_count && i < first + OTHER_CAUSES; i++) {
        const struct finding *finding = &page->verdict.findings[i];
        struct cell function = cell_function(page->analysis, finding->pc);
        if (percent(page, finding->cycles) < 1)
            continue;
        append(&others, "%s%s %.0f%%", *others.text ? ", " : "", vocabulary_name(&cause_words, finding->cause),
               percent(page, finding->cycles));
        if (function.type == CELL_TEXT && 2 * finding->function_cycles > finding->cycles)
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
    const struct table *chain = page->verdict.chain;
    size_t binding = page->verdict.binding_hop;
    struct phrase who = describe(page, number(chain, 0, "pc"));
    say(page, "Evidence",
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
static void say_if_untypical(struct page *page)
{
    int64_t pc = number(page->verdict.chain, page->verdict.binding_hop, "pc"), cycles = 0;
    const struct tally *path = critical_path(page->analysis);
    for (size_t i = 0; i < path->count; i++)
        cycles += tally_key(path, i)[0] == pc ? *tally_values(path, i) : 0;
    if (percent(page, cycles) < TYPICAL_PERCENT)
        say(page, "", "That case is not typical: 0x%" PRIx64 " has only %.1f%% of the critical path.", (uint64_t)pc,
            percent(page, cycles));
}

static bool say_holders(struct page *page, struct error *err)
{
    const struct table *holders = analysis_table(page->analysis, "holders", err);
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

static bool say_verdict(struct page *page, struct error *err)
{
    const struct verdict *verdict = &page->verdict;
    if (verdict->kind == VERDICT_HEALTHY) {
        say(page, "What",
            "Nothing is wrong: most slots retire, and no stall or single instruction costs a tenth of the window. "
            "Only a wider core or fewer instructions would be much faster.");
        say_other_causes(page, "Limits", 0);
        return true;
    }
    size_t reported = verdict->kind == VERDICT_TIE ? 2 : verdict->kind == VERDICT_SINGLE;
    if (verdict->kind == VERDICT_EMPTY)
        say(page, "What", "No cycle of the critical path is charged to these instructions: they cost no time.");
    if (verdict->kind == VERDICT_TIE)
        say(page, "Tie", "Two causes tie, %s and %s: removing either leaves the other.",
            vocabulary_name(&cause_words, verdict->findings[0].cause),
            vocabulary_name(&cause_words, verdict->findings[1].cause));
    for (size_t i = 0; i < reported; i++)
        if (!say_finding(page, &verdict->findings[i], err))
            return false;
    say_other_causes(page, "Also", reported);
    if (!verdict->chain->row_count)
        return true;
    say_chain(page);
    bool said = say_holders(page, err);
    if (verdict->binding_hop)
        say_if_untypical(page);
    return said;
}

static bool say_suggestions(struct page *page, struct error *err)
{
    const struct table *suggestions = analysis_table(page->analysis, "suggestions", err);
    if (!suggestions)
        return false;
    size_t shown = min_u64(suggestions->row_count, SHOWN_SUGGESTIONS);
    for (size_t row = 0; row < shown; row++)
        say(page, row ? "" : "Try", "%zu. %.0f%% fewer cycles, by replay, with %s: %s", row + 1,
            100 * cell_number(table_get(suggestions, row, "gain")), table_get(suggestions, row, "meaning").text,
            table_get(suggestions, row, "change").text);
    for (size_t row = 0; row < shown; row++) {
        char *doubt = doubts_describe(suggestions, shown, row);
        if (doubt)
            say(page, "", "Caution: %s.", doubt);
        free(doubt);
    }
    if (!suggestions->row_count && !suggestions->note_count)
        say(page, "Try", "None of the usual changes to the machine gains 1%% in replay.");
    return true;
}

char *diagnosis_text(struct analysis *analysis, struct error *err)
{
    struct page page = {.analysis = analysis};
    const struct table *row = analysis_table(analysis, "diagnosis", err);
    if (!row || !verdict_reach(analysis, &page.verdict, err))
        return NULL;
    struct text_stream stream;
    page.out = text_open(&stream);
    for (size_t i = 0; i < row->note_count; i++)
        say(&page, "Caution", "%s.", row->notes[i]);
    say_slots(&page);
    bool said = say_verdict(&page, err) && (page.verdict.kind == VERDICT_EMPTY || say_suggestions(&page, err));
    char *text = text_close(&stream);
    if (said)
        return text;
    free(text);
    return NULL;
}
