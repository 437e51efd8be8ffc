/* Independent misses that could overlap, but lie so far apart in the program that the window holds few of them. */
#include "reduce/findings/miss_mechanism.h"

/* Misses are isolated if the window holds no more than FEW. It should hold WANTED, and is no limit if it holds MANY. */
enum { FEW = 2, WANTED = 4, MANY = 8 };

static const char *const queue_names[BOUND_COUNT] = {[BOUND_ROB] = "reorder buffer",
                                                     [BOUND_IQ] = "issue queue",
                                                     [BOUND_LQ] = "load queue",
                                                     [BOUND_REGISTERS] = "register file"};

/* The work on a whole line keeps the misses of a stream apart, and there the data's size is the more to the point. */
static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    int64_t reach = misses_reach(group);
    if (!reach || reach >= MANY * group->miss_gap || misses_lack_mshrs(group) || misses_saturate_dram(group))
        return VERDICT_NO;
    return reach <= FEW * group->miss_gap && !misses_stream(misses) ? VERDICT_ROOT : VERDICT_HOLDS;
}

static enum bound fullest_queue(const struct miss_costs *costs)
{
    enum bound fullest = BOUND_ROB;
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        if (queue_names[bound] && costs->holding[bound] > costs->holding[fullest])
            fullest = (enum bound)bound;
    return fullest;
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    struct finding *finding = miss_finding_add(misses, MECHANISM_WINDOW_LIMIT);
    int64_t reach = misses_reach(group), together = (reach + group->miss_gap - 1) / group->miss_gap;
    finding->needs.queue = fullest_queue(&group->costs);
    finding->needs.entries = max_i64(WANTED * group->miss_gap, 2 * reach);
    text_append(&finding->evidence,
                " They do not need each other's data, but they come about %s instructions apart, and the processor "
                "can look only %s ahead before its %s is full. So usually ",
                count_in_words(misses_instructions(misses, group->miss_gap)).text,
                count_in_words(misses_instructions(misses, reach)).text, queue_names[finding->needs.queue]);
    if (together > 1)
        text_append(&finding->evidence, "at most %s wait at the same time.", count_in_words(together).text);
    else
        text_append(&finding->evidence, "each waits alone.");
    finding->remedy =
        xformat("Bring the misses together: load from %s for several iterations first and then do the work on "
                "them, or prefetch a few iterations ahead with __builtin_prefetch.",
                misses->data);
    return finding;
}

const struct miss_mechanism window_limit_misses = {judge, report};
