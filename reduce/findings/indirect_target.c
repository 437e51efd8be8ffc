/* Calls through pointers, and jumps through tables, whose targets are mispredicted. */
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/branch_counts.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/target_pattern.h"
#include <inttypes.h>

static void blame_the_predictor(const struct window_facts *facts, struct target_pattern pattern,
                                struct finding *finding)
{
    finding->needs.history = pattern.history;
    finding->phrase = xstrdup("indirect calls or jumps that follow a pattern too long for this processor to see");
    text_append(&finding->evidence,
                " The targets follow a fixed pattern: the last %" PRId64 " branches would tell the target in %.0f%% of "
                "the wrong guesses, but this simulated processor looks at only the last %" PRIu32 ".",
                pattern.history, 100 * pattern.removed_share, facts->machine->branch.indirect_history);
    finding->remedy =
        xformat("Change nothing in the program yet: a real processor that looks further back may well predict "
                "this. Simulate again with `--set branch.indirect_history=%" PRId64 "` to see what "
                "else costs time.",
                pattern.history);
}

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct mfir *mfir = facts->analysis->mfir;
    bool call = control_is_call(instruction_get(mfir, instruction_find(mfir, hotspot->top->seq), INSN_CONTROL));
    struct branch_counts counts = branch_counts_of(facts->analysis, hotspot);
    struct finding *finding = hotspot_finding(facts, MECHANISM_INDIRECT_TARGET, hotspot);
    finding->evidence = branch_counts_in_words(hotspot, counts, call ? "call through a pointer" : "indirect jump",
                                               "indirect calls or jumps");
    if (counts.targets > 1)
        text_append(&finding->evidence, " %s goes to %s different targets, and to the commonest %.0f%% of the time.",
                    counts.branches > 1 ? "The worst" : "It", count_in_words(counts.targets).text,
                    100 * counts.commonest_share);
    branch_finding_complete(facts, hotspot, finding);
    finding->needs.entries = counts.targets;
    struct target_pattern pattern = target_pattern_find(facts, hotspot);
    if (pattern.history) {
        blame_the_predictor(facts, pattern, finding);
        return;
    }
    finding->remedy = xstrdup(
        call ? "Group the items by kind, so that the same function is called many times in a row; or replace the "
               "calls with one computation that takes its parameters from a table."
             : "This is a switch or an interpreter's dispatch. Group the items by case, merge cases that often follow "
               "each other into one, or replace the switch with a table of values.");
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_TARGET), BY_FUNCTION_OR_SPREAD, judge);
}

const struct mechanism indirect_target_mechanism = {&losses_observer, find};
