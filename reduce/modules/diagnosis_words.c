#include "reduce/modules/diagnosis_words.h"
#include "common/alloc.h"
#include <string.h>

const char *cause_in_plain_words(enum cause cause, bool in_order)
{
    static const char *const words[CAUSE_COUNT] = {
        [CAUSE_EXECUTE] = "computing results that later instructions need",
        [CAUSE_PORT] = "queueing for a busy execution unit",
        [CAUSE_L1D] = "reading the L1 cache",
        [CAUSE_L2] = "waiting for the L2 cache",
        [CAUSE_LLC] = "waiting for the last-level cache",
        [CAUSE_DRAM] = "waiting for main memory",
        [CAUSE_DRAM_QUEUE] = "queueing for main memory",
        [CAUSE_MSHR] = "queueing behind other cache misses",
        [CAUSE_ICACHE] = "waiting for code that is not in the cache",
        [CAUSE_FETCH] = "reading in instructions",
        [CAUSE_WINDOW] = "waiting for room in the core's queues",
        [CAUSE_PIPELINE] = "moving instructions through the core",
        [CAUSE_BEFORE_WINDOW] = "finishing work from before the measurement",
        [CAUSE_TRANSLATION] = "looking up where pages of memory are",
    };
    bool has_own = in_order && cause_traits[cause].in_order_words.phrase;
    return words[cause] && !has_own ? words[cause] : cause_explain(cause, in_order).phrase;
}

const char *slots_in_plain_words(const char *node)
{
    static const struct {
        const char *node, *words;
    } nodes[] = {{"retiring", "did useful work"},
                 {"bad-speculation", "was lost to wrong guesses"},
                 {"frontend", "waited for instructions to arrive"},
                 {"backend", "waited for data or results"}};
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        if (!strcmp(node, nodes[i].node))
            return nodes[i].words;
    return "is not explained";
}
