/* Misses that cannot overlap, because each one's address comes from the data of the one before. */
#include "reduce/findings/miss_mechanism.h"
#include "reduce/findings/walk_words.h"

/* In a tree or a hash chain, a mispredicted branch lies between the misses too, but they would be in series without it.
 */
static bool through_branches(const struct miss_group *group)
{
    return !group->store && is_most(group->samples.dependent, group->samples.count);
}

/* Where misses queue for MSHRs or DRAM, enough chains run side by side that their length is not the limit. */
static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    if (!is_most(group->costs.chased, group->costs.cycles) && !through_branches(group))
        return VERDICT_NO;
    return misses_lack_mshrs(group) || misses_saturate_dram(group) ? VERDICT_NO : VERDICT_ROOT;
}

/* A chain of loads in the same loop is the chase again, seen in the cycles that hits would take too, and it has the
 * same remedy. It is left with no cycles. */
static void take_chain_of_loads(const struct miss_case *misses, struct finding *chase)
{
    const struct findings *findings = misses->facts->findings;
    int64_t cycles = 0;
    for (struct finding *chain = findings->at; chain < findings->at + findings->count; chain++) {
        if (chain->mechanism == MECHANISM_DEPENDENCE_CHAIN && chain->needs.unit != UNIT_COUNT &&
            unit_loads(chain->needs.unit) && miss_group_surrounds(misses->facts->analysis, misses->group, chain->pc) &&
            chain->cycles <= chase->cycles) {
            cycles += chain->cycles;
            chase->needs.unit = chain->needs.unit;
            chain->cycles = chain->saved_cycles = 0;
        }
    }
    if (cycles)
        text_append(&chase->evidence, " Apart from its misses, the same chain takes another %.0f%% of the time.",
                    percent_of(cycles, misses->facts->cycles));
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct reuse *reuse = &group->reuse;
    struct finding *finding = miss_finding_add(misses, MECHANISM_POINTER_CHASE);
    text_append(&finding->evidence,
                " %s of those that cost time get their address from an earlier miss, so they wait one after the other.",
                (through_branches(group) ? share_in_words(group->samples.dependent, group->samples.count)
                                         : share_in_words(group->costs.chased, group->costs.cycles))
                    .text);
    enum walk walk = walk_classify(misses->facts->analysis, group->samples.rows, group->samples.row_count);
    text_append(&finding->evidence, "%s", walk_words[walk].evidence);
    if (reuse->samples && group->cache.lines && reuse->lines > group->cache.lines)
        text_append(&finding->evidence,
                    " The program touches about %s between two visits to the same place, and the cache holds %s.",
                    bytes_in_words(reuse->lines * LINE_BYTES).text,
                    bytes_in_words(group->cache.lines * LINE_BYTES).text);
    take_chain_of_loads(misses, finding);
    finding->remedy = xformat("%s Making %s smaller helps too.", walk_words[walk].remedy, misses->data);
    return finding;
}

const struct miss_mechanism pointer_chase_misses = {judge, report};
