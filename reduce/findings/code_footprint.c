/* Misses of the instruction cache. They fall on whichever code runs next, so they are one finding, at the function that
 * has most of them or under which most of them happen. */
#include "common/text.h"
#include "reduce/findings/hotspots.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/quantities.h"

enum { NEARLY_ALL_PERCENT = 90 };

struct footprint {
    int64_t misses, first_misses; /* of lines that the retired instructions lie in */
    int64_t reused_lines;         /* those that stay in the cache, or are fetched again */
    int64_t refetch_cycles, cycles;
    int64_t served[LEVEL_COUNT];
};

enum { VISITS, MISSES, LINE_COUNTS };

static struct tally *visit_lines(struct mfir *mfir)
{
    struct tally *lines = tally_create(1, LINE_COUNTS);
    int64_t last = MFIR_NULL;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_RETIRED, MFIR_COLUMN(INSN_PC));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            int64_t line = scan.column[INSN_PC][i] & -LINE_BYTES;
            if (line != last)
                TALLY(lines, line)[VISITS]++;
            last = line;
        }
    }
    mfir_scan_end(&scan);
    return lines;
}

static struct footprint measure(struct mfir *mfir)
{
    struct footprint footprint = {0};
    struct tally *lines = visit_lines(mfir);
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_REQUESTS,
                    MFIR_COLUMN(REQUESTS_CACHE) | MFIR_COLUMN(REQUESTS_ADDRESS) | MFIR_COLUMN(REQUESTS_LEVEL) |
                        MFIR_COLUMN(REQUESTS_START) | MFIR_COLUMN(REQUESTS_END));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            int64_t *line = scan.column[REQUESTS_CACHE][i] == LEVEL_L1I
                                ? TALLY(lines, scan.column[REQUESTS_ADDRESS][i] & -LINE_BYTES)
                                : NULL;
            if (!line || !line[VISITS])
                continue;
            int64_t level = scan.column[REQUESTS_LEVEL][i];
            int64_t cycles = cycles_between(scan.column[REQUESTS_START][i], scan.column[REQUESTS_END][i], 0);
            /* What a cache supplies has been fetched before, if not in the trace. */
            bool first = !line[MISSES]++ && level == LEVEL_DRAM;
            footprint.misses++;
            footprint.first_misses += first;
            footprint.cycles += cycles;
            footprint.refetch_cycles += first ? 0 : cycles;
            if (level >= 0 && level < LEVEL_COUNT)
                footprint.served[level] += first ? 0 : cycles;
        }
    }
    mfir_scan_end(&scan);
    for (size_t i = 0; i < lines->count; i++)
        footprint.reused_lines += tally_values(lines, i)[VISITS] > 1 || tally_values(lines, i)[MISSES];
    tally_destroy(lines);
    return footprint;
}

static void report_refetching(struct window_facts *facts, const struct hotspot *hotspot,
                              const struct footprint *footprint)
{
    struct finding *finding = hotspot_finding(facts, MECHANISM_CODE_FOOTPRINT, hotspot);
    finding->needs.level = LEVEL_L1I;
    finding->needs.served_by = LEVEL_L2;
    for (enum level level = LEVEL_L2; level <= LEVEL_DRAM; level++)
        if (footprint->served[level] > footprint->served[finding->needs.served_by])
            finding->needs.served_by = level;
    finding->needs.bytes = footprint->reused_lines * LINE_BYTES;
    finding->evidence =
        xformat("The program keeps running through %s of code", bytes_in_words(finding->needs.bytes).text);
    if (facts->machine)
        text_append(&finding->evidence, ", and the instruction cache holds %s",
                    bytes_in_words(facts->machine->l1i.size).text);
    text_append(&finding->evidence, ". It missed that cache %s times.", count_in_words(footprint->misses).text);
    if (hotspot->spread)
        text_append(&finding->evidence, " The waits are spread over %s functions.",
                    count_in_words(hotspot->functions).text);
    finding->remedy = xstrdup("Run each part of the code over many items before going on to the next part; or make the "
                              "code smaller, with less unrolling and inlining, or with tables in place of code.");
    /* An ideal cache would also spare the first fetches, and the code that a filter leaves out. */
    if (100 * footprint->refetch_cycles >= NEARLY_ALL_PERCENT * footprint->cycles && !facts->analysis->filter.given)
        finding->removal = xstrdup("ideal.l1i=true");
}

static void report_first_fetches(struct window_facts *facts, const struct hotspot *hotspot,
                                 const struct footprint *footprint)
{
    struct finding *finding = hotspot_finding(facts, MECHANISM_COLD, hotspot);
    finding->needs.level = LEVEL_L1I;
    finding->needs.served_by = LEVEL_DRAM;
    finding->evidence = xformat(
        "%s of code is fetched from main memory the first time that it runs in this window, in %s misses.",
        bytes_in_words(footprint->first_misses * LINE_BYTES).text, count_in_words(footprint->first_misses).text);
    finding->remedy = xstrdup("This cost is paid once. Measure a longer window; if the simulation skips the program's "
                              "start, add `--warm all`.");
}

static struct hotspot part_of(const struct hotspot *hotspot, int64_t part, int64_t whole)
{
    struct hotspot smaller = *hotspot;
    smaller.cycles = scale_count((struct scale){part, whole}, hotspot->cycles);
    return smaller;
}

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct footprint footprint = measure(facts->analysis->mfir);
    if (!footprint.cycles)
        return;
    struct hotspot again = part_of(hotspot, footprint.refetch_cycles, footprint.cycles);
    struct hotspot first = part_of(hotspot, footprint.cycles - footprint.refetch_cycles, footprint.cycles);
    if (first.cycles >= facts->least_cycles)
        report_first_fetches(facts, &first, &footprint);
    if (again.cycles >= facts->least_cycles)
        report_refetching(facts, &again, &footprint);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_CODE), ALL_WITH_LIBRARIES, judge);
}

const struct mechanism code_footprint_mechanism = {&losses_observer, find};
