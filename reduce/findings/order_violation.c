/* Loads that ran before an older store to the same address, and had to be fetched again with all that follows them. */
#include "reduce/analysis/quantities.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/phrases.h"
#include "reduce/findings/sample.h"
#include <stdlib.h>

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct mfir *mfir = facts->analysis->mfir;
    int64_t store = instruction_get(mfir, instruction_find(mfir, hotspot->top->seq), INSN_FETCH_SOURCE);
    char *writer =
        instruction_in_words(facts->analysis, instruction_get(mfir, instruction_find(mfir, store), INSN_PC), store);
    struct finding *finding = hotspot_finding(facts, MECHANISM_ORDER_VIOLATION, hotspot);
    finding->evidence = xformat(
        "%s times, a load here ran before the store in %s, which then wrote to the same address. "
        "The processor threw away the load and all after it, at about %.0f cycles each time.",
        count_in_words(hotspot->instances).text, writer, cell_number(cell_ratio(finding->cycles, hotspot->instances)));
    finding->remedy = xstrdup("Pass the value in a variable and not through memory, or compute the store's address and "
                              "data earlier.");
    finding_name_object(facts, finding);
    sample_estimate_without_stall(facts, hotspot, finding);
    free(writer);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_VIOLATION), BY_FUNCTION_OR_SPREAD, judge);
}

const struct mechanism order_violation_mechanism = {&losses_observer, find};
