/* Gives each group of data misses to one mechanism: the first in the list that is their root, else the first that
 * holds.
 */
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/miss_mechanism.h"
#include <inttypes.h>
#include <stdlib.h>

#define MISS_MECHANISM_ADDRESS(name) &name##_misses,
static const struct miss_mechanism *const in_order_of_fixing[] = {MISS_MECHANISMS(MISS_MECHANISM_ADDRESS)};

static const struct {
    const char *cache, *server;
} level_names[DATA_CACHES] = {
    {"L1 data cache", "the L2 cache"}, {"L2 cache", "the last-level cache"}, {"last-level cache", "main memory"}};

static const struct miss_mechanism *choose(const struct miss_case *misses)
{
    const struct miss_mechanism *holding = NULL;
    for (size_t i = 0; i < COUNT_OF(in_order_of_fixing); i++) {
        enum verdict verdict = in_order_of_fixing[i]->judge(misses);
        if (verdict == VERDICT_ROOT)
            return in_order_of_fixing[i];
        if (verdict == VERDICT_HOLDS && !holding)
            holding = in_order_of_fixing[i];
    }
    return holding;
}

static struct finding *report_unexplained(const struct miss_case *misses)
{
    struct finding *finding = miss_finding_add(misses, MECHANISM_SLOW_MEMORY);
    const struct line_use *use = &misses->group->use;
    if (misses->facts->known->line_bytes == LINE_BYTES && !misses->all->classed &&
        is_most(use->fetches - use->refetches, use->fetches))
        text_append(&finding->evidence, " %s of them are the trace's first use of that line.",
                    share_in_words(use->fetches - use->refetches, use->fetches).text);
    text_append(&finding->evidence, " The run does not show one reason for them.");
    finding->remedy = xformat("Make %s smaller, or prefetch from it as soon as an address is known.", misses->data);
    return finding;
}

static char *addresses_in_words(const struct window_facts *facts, const struct access_pattern *pattern,
                                const char *addresses)
{
    const char *module = object_module_at(facts->analysis, pattern->lowest);
    if (!module || !same_text(module, object_module_at(facts->analysis, pattern->highest)))
        return xformat("the data at %s", addresses);
    return xformat("%s of the global variables of %s (at %s)",
                   bytes_in_words(pattern->highest - pattern->lowest + 1).text, module, addresses);
}

static void report_group(struct window_facts *facts, const struct miss_groups *all, const struct miss_group *group)
{
    char *addresses = misses_addresses(group);
    const struct access_pattern *pattern = &group->pattern;
    struct miss_case misses = {
        facts,
        all,
        group,
        group->object != NO_OBJECT ? object_map_get(object_map_of(facts->analysis), group->object)->bytes
        : addresses                ? pattern->highest - pattern->lowest
                                   : MFIR_NULL,
        addresses ? addresses_in_words(facts, pattern, addresses) : object_in_words(facts->analysis, group->object),
        object_again_in_words(facts->analysis, group->object),
        level_names[group->missed - 1].cache,
        level_names[group->missed - 1].server,
        group->store ? "stores" : "loads",
        scale_count((struct scale){misses_sampled(group), group->samples.count},
                    group->costs.cycles + group->queue_cycles_moved),
    };
    if (misses.cycles >= facts->least_cycles) {
        const struct miss_mechanism *first = choose(&misses);
        struct finding *finding = first ? first->report(&misses) : report_unexplained(&misses);
        if (is_most(group->costs.holding[BOUND_MISPREDICT], group->costs.cycles))
            text_append(&finding->evidence,
                        " A mispredicted branch waits for the misses, so nothing useful runs meanwhile.");
        if (10 * group->queue_cycles_moved > group->costs.cycles || group->shadow_of != NO_GROUP)
            text_append(&finding->evidence, " Other misses queue behind them, and that wait is counted here.");
        /* Whatever asks for too many lines, it is also the bus that limits it. */
        if (first != &memory_bandwidth_misses && memory_bandwidth_misses.judge(&misses) == VERDICT_ROOT)
            memory_bandwidth_report_beside(&misses);
    }
    free(misses.name);
    free(misses.data);
    free(addresses);
}

static void note_limits(const struct window_facts *facts)
{
    struct mfir *mfir = facts->analysis->mfir;
    if (!mfir_has(mfir, MFIR_RETIRED, INSN_DATA_ADDRESS))
        table_note(facts->notes, "the run has no data addresses, so its findings name no object, and cannot tell "
                                 "set conflicts, poor use of lines or evictors from a lack of capacity");
    else if (!mfir_has(mfir, MFIR_RETIRED, INSN_DATA_BYTES))
        table_note(facts->notes, "the run has no sizes of accesses, so poor use of cache lines cannot be found");
    const struct machine *machine = facts->machine;
    if (facts->known->line_bytes != LINE_BYTES)
        table_note(facts->notes,
                   "this machine's cache lines have %" PRId64
                   " bytes, and the analyses of data need %d, so they cannot "
                   "tell set conflicts, poor use of lines or evictors from a lack of capacity",
                   facts->known->line_bytes, LINE_BYTES);
    else if (!machine->l1d.size && !machine->l2.size && !machine->llc.size)
        table_note(facts->notes, "the run does not give the sizes of its caches, so its findings cannot say whether "
                                 "data would fit");
    if (!mfir_has(mfir, MFIR_REQUESTS, REQUESTS_MISS_CLASS))
        table_note(facts->notes,
                   "the run has no classes of misses, so it cannot tell a first use of memory from a miss "
                   "on data that was last used before the trace began");
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    if (facts->analysis->info->in_order)
        return true;
    struct miss_groups *groups = miss_groups_create(facts->analysis, facts->machine, facts->least_cycles);
    if (groups->count)
        note_limits(facts);
    cold_start_report(facts, groups);
    for (size_t i = 0; i < groups->count; i++)
        report_group(facts, groups, &groups->at[i]);
    miss_groups_destroy(groups);
    return true;
}

const struct mechanism data_misses_mechanism = {&critical_misses_observer, find};
