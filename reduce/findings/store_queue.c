/* Stores that miss. Nothing waits for their data, but they leave the store queue in order, so it fills behind them and
 * stops whichever store comes next. The finding is at the store that misses. */
#include "reduce/findings/miss_mechanism.h"

/* A stream of stores fills the queue too, but its root is the amount that is written. */
static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    if (!group->store || !is_most(group->costs.holding[BOUND_SQ], group->costs.cycles))
        return VERDICT_NO;
    return misses_stream(misses) ? VERDICT_HOLDS : VERDICT_ROOT;
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct machine *machine = misses->facts->machine;
    struct finding *finding = miss_finding_add(misses, MECHANISM_STORE_QUEUE);
    finding->needs.queue = BOUND_SQ;
    text_append(
        &finding->evidence,
        " Stores wait in a queue until they reach the cache, and leave it in order. So it fills up behind each of "
        "these, and the next store anywhere in the program stops the processor.");
    if (machine->l1d.mshrs && misses_lack_mshrs(group)) {
        text_append(&finding->evidence, " They also wait for the L1 cache, which handles only %s misses at a time.",
                    count_in_words(machine->l1d.mshrs).text);
    } else if (machine->core.sq) {
        finding->needs.entries = max_i64(group->store_gap * machine->l1d.mshrs, INT64_C(2) * machine->core.sq);
        text_append(&finding->evidence, " The queue has %s entries, and 1 store in %s is such a miss.",
                    count_in_words(machine->core.sq).text, count_in_words(max_i64(group->store_gap, 1)).text);
    }
    finding->remedy =
        xformat("Make these stores hit: make %s smaller, collect the writes and do them in the order of their "
                "addresses, or prefetch each line some iterations before it is written.",
                misses->data);
    return finding;
}

const struct miss_mechanism store_queue_misses = {judge, report};
