#include "reduce/analysis/cause.h"

#define CAUSE_NAME(constant, name, phrase) name,
#define CAUSE_PHRASE(constant, name, phrase) phrase,
static const char *const cause_names[] = {CAUSES(CAUSE_NAME)}, *const cause_phrases[] = {CAUSES(CAUSE_PHRASE)};
const struct vocabulary cause_words = {cause_names, CAUSE_COUNT};

const char *cause_phrase(enum cause cause)
{
    return cause_phrases[cause];
}

enum cause cause_of_level(int64_t level)
{
    static const enum cause causes[LEVEL_COUNT] = {
        [LEVEL_L1I] = CAUSE_ICACHE, [LEVEL_L1D] = CAUSE_L1D,   [LEVEL_L2] = CAUSE_L2,
        [LEVEL_LLC] = CAUSE_LLC,    [LEVEL_DRAM] = CAUSE_DRAM, [LEVEL_FORWARD] = CAUSE_STORE_FORWARD};
    return level >= 0 && level < LEVEL_COUNT ? causes[level] : CAUSE_MEMORY;
}

static const char *mechanism(enum cause cause)
{
    switch (cause) {
    case CAUSE_EXECUTE:
        return "Each result feeds the next operation, so their latencies add up however wide the core is.";
    case CAUSE_PORT:
        return "The operands are ready, but all the units that can execute the instruction are busy.";
    case CAUSE_L1D:
        return "The accesses hit, but what follows needs each one's data first.";
    case CAUSE_L2:
    case CAUSE_LLC:
    case CAUSE_DRAM:
    case CAUSE_MEMORY:
        return "The core runs out of independent work while it waits for the data.";
    case CAUSE_DRAM_QUEUE:
        return "Requests wait in the controller, because its banks and bus are busy with others or with a refresh.";
    case CAUSE_MSHR:
        return "More misses are ready than the L1D can track, so each waits for an earlier one to end.";
    case CAUSE_STORE_FORWARD:
        return "Values pass through memory: a load needs what a store in flight has just written. If the store has "
               "only part of it, the load waits until the store is in the cache.";
    case CAUSE_MEMORY_ORDER:
        return "Loads wait for older stores, or pass them and are squashed.";
    case CAUSE_MISPREDICT:
        return "After each wrong prediction the core redirects fetch and refills an empty front end.";
    case CAUSE_ICACHE:
        return "The code is not in the L1I when fetch needs it.";
    case CAUSE_FETCH:
        return "A fetch group ends at a taken branch or a line's end, so fetch delivers less than the core can use.";
    case CAUSE_WINDOW:
        return "Dispatch waits until an older instruction frees its entry.";
    case CAUSE_SERIALIZE:
        return "A system call, fence or atomic waits for all that is older, and all that is younger waits for it.";
    case CAUSE_UNKNOWN:
        return "The source records when stages happened, but not what they waited for.";
    default:
        return "No instruction stalls: the cycles are those that any instruction needs.";
    }
}

/* The in-order cores have no caches and no window, so the causes that they share mean something plainer. */
static const struct cause_explanation in_order_words[CAUSE_COUNT] = {
    [CAUSE_EXECUTE] = {"results that a following instruction needs",
                       "Without forwarding, a consumer stalls until its producer has been written back."},
    [CAUSE_L1D] = {"accesses to data memory",
                   "A load's consumer stalls until the data can reach it, and a slow memory freezes every stage."},
    [CAUSE_DRAM] = {"accesses to DRAM", "Every stage is frozen until the memory answers."},
    [CAUSE_MISPREDICT] = {"redirecting fetch after branches and jumps",
                          "Control resolves in EX, and a redirect drops the two instructions behind it."},
    [CAUSE_ICACHE] = {"waiting for instruction memory", "There is no cache, so every fetch waits for the device."},
};

struct cause_explanation cause_explain(enum cause cause, bool in_order)
{
    if (in_order && in_order_words[cause].phrase)
        return in_order_words[cause];
    return (struct cause_explanation){cause_phrase(cause), mechanism(cause)};
}
