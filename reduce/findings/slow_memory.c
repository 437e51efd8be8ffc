/* Waits for memory where there are no caches to explain them: the core has none, or the trace does not show them. */
#include "reduce/analysis/quantities.h"
#include "reduce/findings/hotspots.h"
#include "reduce/findings/mechanisms.h"

/* No first-level cache takes longer. */
enum { SLOWEST_HIT_CYCLES = 8 };

static void judge_data(struct window_facts *facts, const struct hotspot *hotspot)
{
    bool in_order = facts->analysis->info->in_order;
    if (!in_order && hotspot->cycles <= SLOWEST_HIT_CYCLES * hotspot->instances)
        return;
    struct finding *finding = hotspot_finding(facts, MECHANISM_SLOW_MEMORY, hotspot);
    finding->evidence = xformat(
        in_order ? "%s accesses to data memory each stop the whole core for about %.1f cycles."
                 : "%s loads each take about %.0f cycles. The trace does not say which cache they missed, or why.",
        count_in_words(hotspot->instances).text, cell_number(cell_ratio(finding->saved_cycles, hotspot->instances)));
    finding->remedy = xstrdup(in_order ? "Load and store less: keep values in registers, and move whole words."
                                       : "Make the data smaller, read it in order, or prefetch it.");
}

static void judge_code(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct finding *finding = hotspot_finding(facts, MECHANISM_SLOW_FETCH, hotspot);
    finding->saved_cycles = finding->cycles = hotspot->cycles;
    finding->evidence =
        xformat("%s times, the core waited about %.1f cycles for its next instruction to come from memory.",
                count_in_words(hotspot->instances).text, cell_number(cell_ratio(hotspot->cycles, hotspot->instances)));
    finding->remedy =
        xstrdup(facts->analysis->info->in_order ? "Run fewer instructions, or put the code in a faster memory."
                                                : "Make the hot code smaller and keep it together: inline and unroll "
                                                  "less, and move rare cases out of line.");
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    struct mfir *mfir = facts->analysis->mfir;
    bool caches = facts->known->whole ? mfir_rows(mfir, MFIR_REQUESTS) > 0
                                      : mfir_range(mfir, MFIR_REQUESTS, REQUESTS_CACHE).low == LEVEL_L1I;
    return hotspots_judge(facts, LOSS(LOSS_MEMORY), BY_FUNCTION_OR_SPREAD, judge_data) &&
           (caches || hotspots_judge(facts, LOSS(LOSS_CODE), ALL_WITH_LIBRARIES, judge_code));
}

const struct mechanism slow_memory_mechanism = {&losses_observer, find};
