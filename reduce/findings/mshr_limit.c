/* Independent misses that wait, because the L1D already tracks as many as it has MSHRs. */
#include "reduce/findings/miss_mechanism.h"

static enum verdict judge(const struct miss_case *misses)
{
    return misses_lack_mshrs(misses->group) ? VERDICT_ROOT : VERDICT_NO;
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct machine *machine = misses->facts->machine;
    struct finding *finding = miss_finding_add(misses, MECHANISM_MSHR_LIMIT);
    int64_t mshrs = machine->l1d.mshrs, ready = misses_reach(group) / group->miss_gap;
    finding->needs.level = LEVEL_L1D;
    finding->needs.entries = max_i64(ready, 2 * mshrs);
    text_append(&finding->evidence, " They spend %.0f%% of their time waiting for one of the L1 cache's",
                percent_of(group->costs.mshr, group->costs.cycles));
    if (mshrs)
        text_append(&finding->evidence, " %s", count_in_words(mshrs).text);
    text_append(&finding->evidence, " slots for misses under way (MSHRs)");
    if (ready > mshrs)
        text_append(&finding->evidence, ", since about %s could be under way at once", count_in_words(ready).text);
    text_append(&finding->evidence, ".");
    finding->remedy = xformat("The misses overlap as much as the hardware allows, so have fewer: sort or partition the "
                              "accesses by address, or make %s smaller. Prefetching into the L1 cache will not help.",
                              misses->data);
    return finding;
}

const struct miss_mechanism mshr_limit_misses = {judge, report};
