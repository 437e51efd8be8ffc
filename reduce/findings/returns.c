/* Mispredicted returns. The return stack keeps the latest calls, so a return overflows it if more calls than it holds
 * have been open since its own. Any other mispredicted return is a mismatch. */
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/branch_counts.h"
#include "reduce/findings/mechanisms.h"

struct nesting {
    int64_t depth; /* between the shallowest and the deepest call in the trace */
    int64_t mispredicted, overflowed;
};

/* The stack is taken to be full at the start. */
static struct nesting follow_calls(struct mfir *mfir, int64_t entries)
{
    struct nesting nesting = {0};
    int64_t depth = 0, least = 0, most = 0, held = entries;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_RETIRED, MFIR_COLUMN(INSN_CONTROL) | MFIR_COLUMN(INSN_MISPREDICT));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            if (control_is_call(scan.column[INSN_CONTROL][i])) {
                most = max_i64(most, ++depth);
                held = min_i64(held + 1, entries);
            } else if (scan.column[INSN_CONTROL][i] == CONTROL_RETURN) {
                bool mispredicted = scan.column[INSN_MISPREDICT][i] > SQUASH_NONE;
                least = min_i64(least, --depth);
                nesting.mispredicted += mispredicted;
                nesting.overflowed += mispredicted && !held;
                held = max_i64(held - 1, 0);
            }
        }
    }
    mfir_scan_end(&scan);
    nesting.depth = most - least;
    return nesting;
}

static void explain_overflow(struct finding *finding, struct nesting nesting, int64_t entries)
{
    text_append(&finding->evidence,
                " Calls nest %s deep, and the processor remembers only the latest %s return addresses.",
                count_in_words(nesting.depth).text, count_in_words(entries).text);
    finding->needs.entries = nesting.depth;
    finding->remedy =
        xformat("Keep the nesting under %s calls: turn the recursion into a loop with a stack of your own, "
                "or merge the functions that each level passes through.",
                count_in_words(entries).text);
}

static void explain_without_size(struct finding *finding, struct nesting nesting)
{
    text_append(&finding->evidence,
                " Calls nest %s deep. The run does not say how many return addresses the processor remembers, so it "
                "cannot tell whether that is too deep.",
                count_in_words(nesting.depth).text);
    finding->remedy = xstrdup("Inline the functions, or turn a deep recursion into a loop.");
}

static void explain_mismatch(struct finding *finding, const struct known_machine *known)
{
    bool damaged = known->whole && known->settings.branch.ras_repair != RAS_REPAIR_FULL;
    text_append(&finding->evidence, " The calls do not nest too deeply for the return stack.");
    if (!known->whole)
        text_append(&finding->evidence, " The run does not say whether mispredicted branches damage that stack.");
    if (damaged)
        text_append(&finding->evidence, " This machine does not fully repair that stack after a mispredicted branch.");
    finding->remedy = xstrdup(damaged ? "Remove the mispredicted branches that come just before calls and returns, or "
                                        "inline the functions."
                                      : "Inline the functions, and pair each call with its return: longjmp, exceptions "
                                        "and coroutines break the pairs.");
}

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    int64_t entries = facts->machine->branch.ras;
    struct nesting nesting = follow_calls(facts->analysis->mfir, entries);
    bool overflow = entries && 2 * nesting.overflowed > nesting.mispredicted;
    struct hotspot returns = *hotspot;
    returns.spread = false; /* the functions of a recursion are all its place */
    returns.place = hotspot->top->call;
    struct finding *finding =
        hotspot_finding(facts, overflow ? MECHANISM_RETURN_OVERFLOW : MECHANISM_RETURN_MISMATCH, &returns);
    finding->evidence =
        branch_counts_in_words(hotspot, branch_counts_of(facts->analysis, hotspot), "return", "returns");
    if (overflow)
        explain_overflow(finding, nesting, entries);
    else if (entries)
        explain_mismatch(finding, facts->known);
    else
        explain_without_size(finding, nesting);
    branch_finding_complete(facts, hotspot, finding);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_RETURN), ALL_TOGETHER, judge);
}

const struct mechanism returns_mechanism = {&losses_observer, find};
