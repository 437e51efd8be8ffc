/* System calls, fences and atomic operations, before which the core drains and after which it refills. */
#include "reduce/analysis/instruction.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/phrases.h"
#include "reduce/findings/sample.h"
#include <stdlib.h>

/* Where a simulator takes traps, the access that raises one is squashed, and then runs again. */
static bool is_page_fault(struct mfir *mfir, const struct loss_site *site)
{
    struct instruction instance = instruction_find(mfir, site->seq);
    return unit_accesses_memory(site->unit) && instance.row != MFIR_NULL && instance.relation != MFIR_RETIRED;
}

static void describe_page_faults(struct finding *finding, const struct hotspot *hotspot)
{
    finding->evidence =
        xformat("The accesses here trap, as on a page fault at a page's first use. Each waits for everything before it "
                "to finish, and then runs again: %s times, at about %.0f cycles each.",
                count_in_words(hotspot->instances).text, cell_number(cell_ratio(finding->cycles, hotspot->instances)));
    finding->phrase = xstrdup("page faults, as memory is used for the first time");
    finding->remedy = xstrdup("Reuse memory instead of touching new pages, or start the window after their first use.");
}

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct finding *finding = hotspot_finding(facts, MECHANISM_SERIALIZATION, hotspot);
    if (is_page_fault(facts->analysis->mfir, hotspot->top)) {
        describe_page_faults(finding, hotspot);
        return;
    }
    finding->evidence =
        xformat("The %s here each wait for everything before them to finish, and everything after them waits in "
                "turn: %s times, at about %.0f cycles each.",
                operations_in_words(hotspot->top->unit == UNIT_ATOMIC ? UNIT_ATOMIC : UNIT_SYSTEM),
                count_in_words(hotspot->instances).text, cell_number(cell_ratio(finding->cycles, hotspot->instances)));
    finding->remedy = xstrdup("Do it once for many items: collect the updates in a local variable or a buffer, and use "
                              "plain accesses for data that is not shared.");
    if (facts->analysis->info->in_order)
        return;
    struct sample *sample = sample_take(facts, hotspot);
    sample_remove(sample, hotspot->top->pc);
    sample_estimate_gain(sample, sample_least_cycles(sample), finding);
    free(sample);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_SERIALIZE), BY_FUNCTION_OR_SPREAD, judge);
}

const struct mechanism serialization_mechanism = {&losses_observer, find};
