/* Direct jumps and calls that fetch does not know until it has decoded them. */
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/branch_counts.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/sample.h"
#include <stdlib.h>

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct branch_counts counts = branch_counts_of(facts->analysis, hotspot);
    struct finding *finding = hotspot_finding(facts, MECHANISM_BTB_MISS, hotspot);
    finding->evidence =
        xformat("%s times, the processor read on past a jump or call before it learnt where that goes. The code jumps "
                "from %s places.",
                count_in_words(hotspot->instances).text, count_in_words(counts.taken_branches).text);
    if (facts->machine->branch.btb)
        text_append(&finding->evidence, " The processor remembers %s (in its branch target buffer).",
                    count_in_words(facts->machine->branch.btb).text);
    finding->needs.entries = counts.taken_branches;
    finding->remedy =
        xstrdup("Jump less: inline small functions, lay the usual path out in a straight line, and run one "
                "part of the code over many items before the next part.");
    struct sample *sample = sample_take(facts, hotspot);
    sample_estimate_gain(sample, sample_unstalled_cycles(sample), finding);
    free(sample);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_BTB), ALL_TOGETHER, judge);
}

const struct mechanism btb_miss_mechanism = {&losses_observer, find};
