#include "reduce/findings/branch_counts.h"
#include "common/text.h"
#include "reduce/analysis/quantities.h"

/* A branch that costs less than this share of the worst one is left out of the figures. */
enum { COUNTED_PERCENT = 1 };
enum { BRANCH_PC, NEXT_PC };
enum { EXECUTED, MISPREDICTED, TAKEN, COUNTS };

static struct tally *count_branches(struct analysis *analysis)
{
    struct tally *pairs = tally_create(2, COUNTS);
    int64_t branch = MFIR_NULL;
    bool mispredicted = false;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_RETIRED,
                    MFIR_COLUMN(INSN_PC) | MFIR_COLUMN(INSN_CONTROL) | MFIR_COLUMN(INSN_MISPREDICT) |
                        MFIR_COLUMN(INSN_FETCH_BREAK) | MFIR_COLUMN(INSN_EDGE));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            if (branch != MFIR_NULL) {
                int64_t *counts = TALLY(pairs, branch, scan.column[INSN_PC][i]);
                counts[EXECUTED]++;
                counts[MISPREDICTED] += mispredicted;
                counts[TAKEN] |= scan.column[INSN_FETCH_BREAK][i] >= BREAK_TAKEN;
            }
            mispredicted = scan.column[INSN_MISPREDICT][i] > SQUASH_NONE;
            bool counted =
                (mispredicted || scan.column[INSN_CONTROL][i] > CONTROL_NONE) && scan.column[INSN_EDGE][i] != 1;
            branch = counted ? scan.column[INSN_PC][i] : MFIR_NULL;
        }
    }
    mfir_scan_end(&scan);
    return pairs;
}

struct branch_counts branch_counts_of(struct analysis *analysis, const struct hotspot *hotspot)
{
    const struct tally *pairs = analysis_run_pass(analysis, count_branches);
    struct tally *addresses = tally_create(1, 1);
    struct branch_counts counts = {0};
    const char *function = NULL;
    for (size_t i = 0; i < hotspot->site_count; i++) {
        const struct loss_site *site = hotspot->sites[i];
        if (100 * site->cycles < COUNTED_PERCENT * hotspot->top->cycles)
            continue;
        counts.functions += !addresses->count || !same_text(function, site->call.function);
        function = site->call.function;
        *TALLY(addresses, site->pc) = 1;
    }
    counts.branches = (int64_t)addresses->count;
    int64_t top_executed = 0, commonest = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const int64_t pc = tally_key(pairs, i)[BRANCH_PC], *values = tally_values(pairs, i);
        counts.taken_branches += values[TAKEN];
        if (!*TALLY(addresses, pc))
            continue;
        counts.executed += values[EXECUTED];
        counts.mispredicted += values[MISPREDICTED];
        if (pc == hotspot->top->pc) {
            counts.targets++;
            top_executed += values[EXECUTED];
            commonest = max_i64(commonest, values[EXECUTED]);
        }
    }
    counts.commonest_share = cell_number(cell_share(commonest, top_executed));
    tally_destroy(addresses);
    return counts;
}

char *branch_counts_in_words(const struct hotspot *hotspot, struct branch_counts counts, const char *one,
                             const char *several)
{
    char *text =
        counts.branches > 1 ? xformat("%s %s", count_in_words(counts.branches).text, several) : xformat("The %s", one);
    if (counts.functions > 1)
        text_append(&text, " in %s functions", count_in_words(counts.functions).text);
    text_append(&text, " %s mispredicted ", counts.branches > 1 ? "are" : "is");
    if (counts.mispredicted)
        text_append(&text, "%s times in %s executions (%.0f%%).", count_in_words(counts.mispredicted).text,
                    count_in_words(counts.executed).text,
                    100 * cell_number(cell_share(counts.mispredicted, counts.executed)));
    else
        text_append(&text, "at least %s times.", count_in_words(hotspot->instances).text);
    return text;
}

bool branch_waits_for_misses(const struct hotspot *hotspot)
{
    return 3 * hotspot->missed_cycles > hotspot->waited_cycles + hotspot->missed_cycles;
}

void branch_finding_complete(const struct window_facts *facts, const struct hotspot *hotspot, struct finding *finding)
{
    double each = 1 / (double)max_i64(hotspot->instances, 1);
    double restart = each * (double)(hotspot->cycles - hotspot->waited_cycles);
    double wait = each * (double)(hotspot->waited_cycles + hotspot->missed_cycles);
    if (wait < 1)
        text_append(&finding->evidence, " Each wrong guess costs about %.0f cycles.", restart);
    else
        text_append(&finding->evidence,
                    " Each wrong guess takes about %.0f cycles to notice, and %.0f more to recover from.", wait,
                    restart);
    if (branch_waits_for_misses(hotspot))
        text_append(&finding->evidence,
                    " It is noticed so late because the branch waits for a load that misses the "
                    "cache (%.0f of those cycles).",
                    each * (double)hotspot->missed_cycles);
    hotspot_name_largest(facts, hotspot, &finding->evidence);
    finding->ideal = IDEAL_BRANCH;
    finding->ideal_cycles = hotspot->cycles - hotspot->waited_cycles;
    if (facts->analysis->info->wrong_path_inferred)
        text_append(&finding->evidence, " What the processor runs after a wrong guess is inferred from the code, so "
                                        "that cost is approximate.");
}
