/* Misses on lines that had never been in the cache: because the program first touches them now, or because the
 * simulation skipped the part that did. */
#include "reduce/findings/miss_mechanism.h"
#include <stdlib.h>

/* Scattered misses can be made to overlap, which is then the better advice. */
static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    if (!is_most(group->samples.classes[MISS_COLD], misses_sampled(group)))
        return VERDICT_NO;
    return misses_stream(misses) ? VERDICT_ROOT : VERDICT_HOLDS;
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    struct finding *finding = miss_finding_add(misses, MECHANISM_COLD);
    text_append(&finding->evidence,
                " %s of them are the first use of that memory since the program began, which no larger cache "
                "would avoid; together they fetch %s.",
                share_in_words(group->samples.classes[MISS_COLD], misses_sampled(group)).text,
                bytes_in_words(group->misses * LINE_BYTES).text);
    finding->remedy =
        xformat("Touch less new memory: reuse one small buffer, or make %s smaller. %s", misses->data,
                group->pattern.stride ? "The addresses are regular, so prefetching them would hide the rest."
                                      : "Prefetch the rest as soon as their addresses are known.");
    return finding;
}

const struct miss_mechanism cold_misses = {judge, report};

/* The finding is placed where such misses cost most, but it is not that code's fault, and so names no object. */
void cold_start_report(struct window_facts *facts, const struct miss_groups *groups)
{
    if (groups->cold_start_cycles < facts->least_cycles)
        return;
    const struct miss_site *worst = &groups->misses->sites[groups->cold_start_site];
    struct finding *finding =
        finding_add(facts, MECHANISM_COLD_START, worst->pc, worst->seq, groups->cold_start_cycles);
    finding->basis = GAIN_ESTIMATE;
    finding->evidence =
        xformat(COLD_START_EVIDENCE " %s of the time in data misses is for data that the skipped part may well have "
                                    "left in the caches.",
                share_in_words(groups->cold_start_cycles, groups->misses->cycles).text);
    finding->remedy = xstrdup(COLD_START_REMEDY);
}
