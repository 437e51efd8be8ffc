/* Conditional branches that are mispredicted. */
#include "common/text.h"
#include "reduce/findings/branch_counts.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/phrases.h"

/* A branch that goes one way this often is mispredicted when it goes the other, as at the end of a loop. */
#define BIASED_SHARE 0.8

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct branch_counts counts = branch_counts_of(facts->analysis, hotspot);
    struct finding *finding = hotspot_finding(facts, MECHANISM_UNPREDICTABLE_BRANCH, hotspot);
    finding->evidence = branch_counts_in_words(hotspot, counts, "branch", "branches");
    if (counts.targets > 1)
        text_append(&finding->evidence, " %s goes the same way %.0f%% of the time.",
                    counts.branches > 1 ? "The worst" : "It", 100 * counts.commonest_share);
    branch_finding_complete(facts, hotspot, finding);
    finding->needs.entries = counts.branches;
    if (hotspot->spread)
        finding->remedy = xstrdup("No one branch is to blame. Take fewer decisions for each item: move tests out of "
                                  "loops, specialise the common case, and handle items of one kind together.");
    else if (counts.commonest_share >= BIASED_SHARE)
        finding->remedy = xstrdup("The rare outcome comes at irregular times. If it ends a loop, give the loop a fixed "
                                  "length or merge short loops into one; otherwise compute the result without a "
                                  "branch, or deal with the rare cases in a pass of their own.");
    else
        finding->remedy =
            xstrdup("Compute the result without a branch, by arithmetic, a mask or a table; or, if the order is "
                    "free, sort the data so that equal outcomes follow each other.");
    if (branch_waits_for_misses(hotspot))
        text_append(&finding->remedy,
                    " Measure it: the gain assumes perfect prediction, and code without the branch must "
                    "wait for the load that misses, which can be slower. Fewer misses help either way.");
}

static void judge_in_order(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct branch_counts counts = branch_counts_of(facts->analysis, hotspot);
    struct finding *finding = hotspot_finding(facts, MECHANISM_UNPREDICTABLE_BRANCH, hotspot);
    finding->evidence = xformat(
        "In %s of %s executions, a branch or a jump did not go where the core had already gone on "
        "to fetch. It dropped those instructions, and lost %s each time.",
        count_in_words(hotspot->instances).text, count_in_words(max_i64(counts.executed, hotspot->instances)).text,
        cycles_in_words(cell_number(cell_ratio(finding->cycles, hotspot->instances))).text);
    finding->remedy = xstrdup("Jump less: unroll short loops, inline small functions, let the usual case fall through, "
                              "and compute results without a branch.");
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_DIRECTION), BY_FUNCTION_OR_SPREAD,
                          facts->analysis->info->in_order ? judge_in_order : judge);
}

const struct mechanism unpredictable_branch_mechanism = {&losses_observer, find};
