#include "reduce/analysis/retirements.h"

static struct tally *count_retirements(struct analysis *analysis)
{
    struct tally *tally = tally_create(1, RETIREMENTS_COUNTERS);
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_RETIRED,
                    MFIR_COLUMN(INSN_PC) | MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_MISPREDICT));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            if (scan.column[INSN_EDGE][i] == 1)
                continue;
            int64_t *counters = TALLY(tally, scan.column[INSN_PC][i]);
            counters[RETIREMENTS_ALL]++;
            counters[RETIREMENTS_MISPREDICTED] += scan.column[INSN_MISPREDICT][i] > SQUASH_NONE;
        }
    }
    mfir_scan_end(&scan);
    return tally;
}

const struct tally *retirements_by_pc(struct analysis *analysis)
{
    return analysis_run_pass(analysis, count_retirements);
}
