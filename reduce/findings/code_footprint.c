/* Misses of the instruction cache. They fall on whichever code runs next, so they are one finding, at the function that
 * has most of them or under which most of them happen. */
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/hotspots.h"
#include "reduce/findings/mechanisms.h"

struct footprint {
    int64_t misses, first_misses;          /* of lines that the retired instructions lie in */
    int64_t reused_lines;                  /* those that stay in the cache, or are fetched again */
    int64_t skipped_lines, skipped_cycles; /* first misses of code that may have run before the simulation began */
    int64_t refetch_cycles, cycles;
    int64_t served[LEVEL_COUNT];
};

enum { VISITS, MISSES, FIRST_CYCLES, SKIPPED, LINE_COUNTS };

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

static void count_request(struct footprint *footprint, struct tally *lines, const int64_t *const *column, size_t i)
{
    int64_t cache = column[REQUESTS_CACHE][i], level = column[REQUESTS_LEVEL][i];
    bool skipped = cache == LEVEL_LLC && column[REQUESTS_MISS_CLASS][i] == MISS_COLD_START;
    int64_t *line = cache == LEVEL_L1I || skipped ? TALLY(lines, column[REQUESTS_ADDRESS][i] & -LINE_BYTES) : NULL;
    if (!line || !line[VISITS])
        return;
    line[SKIPPED] |= skipped;
    if (skipped)
        return;
    int64_t cycles = cycles_between(column[REQUESTS_START][i], column[REQUESTS_END][i], 0);
    footprint->misses++;
    footprint->cycles += cycles;
    /* What a cache supplies has been fetched before, if not in the trace. */
    if (!line[MISSES]++ && level == LEVEL_DRAM) {
        footprint->first_misses++;
        line[FIRST_CYCLES] = cycles;
        return;
    }
    footprint->refetch_cycles += cycles;
    if (level >= 0 && level < LEVEL_COUNT)
        footprint->served[level] += cycles;
}

static struct footprint measure(struct mfir *mfir)
{
    struct footprint footprint = {0};
    struct tally *lines = visit_lines(mfir);
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_REQUESTS,
                    MFIR_COLUMN(REQUESTS_CACHE) | MFIR_COLUMN(REQUESTS_ADDRESS) | MFIR_COLUMN(REQUESTS_LEVEL) |
                        MFIR_COLUMN(REQUESTS_START) | MFIR_COLUMN(REQUESTS_END) | MFIR_COLUMN(REQUESTS_MISS_CLASS));
    while (mfir_scan_next(&scan))
        for (size_t i = 0; i < scan.rows; i++)
            count_request(&footprint, lines, scan.column, i);
    mfir_scan_end(&scan);
    for (size_t i = 0; i < lines->count; i++) {
        const int64_t *line = tally_values(lines, i);
        footprint.reused_lines += line[VISITS] > 1 || line[MISSES];
        footprint.skipped_lines += line[SKIPPED] && line[FIRST_CYCLES];
        footprint.skipped_cycles += line[SKIPPED] ? line[FIRST_CYCLES] : 0;
    }
    tally_destroy(lines);
    return footprint;
}

static struct finding *add_finding(struct window_facts *facts, enum mechanism_kind mechanism,
                                   const struct hotspot *hotspot, enum level served_by)
{
    struct finding *finding = hotspot_finding(facts, mechanism, hotspot);
    finding->needs.level = LEVEL_L1I;
    finding->needs.served_by = served_by;
    finding->ideal = IDEAL_L1I;
    finding->ideal_cycles = hotspot->cycles;
    return finding;
}

static void report_refetching(struct window_facts *facts, const struct hotspot *hotspot,
                              const struct footprint *footprint)
{
    struct finding *finding = add_finding(facts, MECHANISM_CODE_FOOTPRINT, hotspot, LEVEL_L2);
    for (enum level level = LEVEL_L2; level <= LEVEL_DRAM; level++)
        if (footprint->served[level] > footprint->served[finding->needs.served_by])
            finding->needs.served_by = level;
    finding->needs.bytes = footprint->reused_lines * LINE_BYTES;
    finding->evidence =
        xformat("The program keeps running through %s of code", bytes_in_words(finding->needs.bytes).text);
    if (facts->machine->l1i.size)
        text_append(&finding->evidence, ", and the instruction cache holds %s",
                    bytes_in_words(facts->machine->l1i.size).text);
    text_append(&finding->evidence, ". It missed that cache %s times.", count_in_words(footprint->misses).text);
    if (hotspot->spread)
        text_append(&finding->evidence, " The waits are spread over %s functions.",
                    count_in_words(hotspot->functions).text);
    finding->remedy = xstrdup("Run each part of the code over many items before going on to the next part; or make the "
                              "code smaller, with less unrolling and inlining, or with tables in place of code.");
}

static void report_first_fetches(struct window_facts *facts, const struct hotspot *hotspot, int64_t lines)
{
    struct finding *finding = add_finding(facts, MECHANISM_COLD, hotspot, LEVEL_DRAM);
    finding->phrase = xstrdup("fetching code that runs for the first time");
    finding->evidence = xformat("%s of code is fetched from main memory the first time that it runs, in %s misses.",
                                bytes_in_words(lines * LINE_BYTES).text, count_in_words(lines).text);
    if (!mfir_has(facts->analysis->mfir, MFIR_REQUESTS, REQUESTS_MISS_CLASS))
        text_append(&finding->evidence, " The run does not say whether that code had run before the trace began.");
    finding->remedy = xstrdup("This cost is paid once, so it matters only if the real job is this short. Measure a "
                              "longer run, or run less code at the start.");
}

static void report_cold_start(struct window_facts *facts, const struct hotspot *hotspot, int64_t lines)
{
    struct finding *finding = add_finding(facts, MECHANISM_COLD_START, hotspot, LEVEL_DRAM);
    finding->evidence = xformat(COLD_START_EVIDENCE " %s of code is fetched from main memory, though the skipped part "
                                                    "may well have left it in the caches.",
                                bytes_in_words(lines * LINE_BYTES).text);
    finding->remedy = xstrdup(COLD_START_REMEDY);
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
    struct hotspot skipped = part_of(hotspot, footprint.skipped_cycles, footprint.cycles);
    struct hotspot first =
        part_of(hotspot, footprint.cycles - footprint.refetch_cycles - footprint.skipped_cycles, footprint.cycles);
    if (first.cycles >= facts->least_cycles)
        report_first_fetches(facts, &first, footprint.first_misses - footprint.skipped_lines);
    if (skipped.cycles >= facts->least_cycles)
        report_cold_start(facts, &skipped, footprint.skipped_lines);
    if (again.cycles >= facts->least_cycles)
        report_refetching(facts, &again, &footprint);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_CODE), ALL_WITH_LIBRARIES, judge);
}

const struct mechanism code_footprint_mechanism = {&losses_observer, find};
