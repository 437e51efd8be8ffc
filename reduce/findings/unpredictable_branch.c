/* Conditional branches that are mispredicted. */
#include "reduce/findings/mechanisms.h"
#include <inttypes.h>

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    struct mfir *mfir = facts->analysis->mfir;
    const struct tally *path = critical_path(facts->analysis);
    for (size_t i = 0; i < path->count; i++) {
        int64_t pc = tally_key(path, i)[PATH_PC], cycles = *tally_values(path, i);
        if (tally_key(path, i)[PATH_CAUSE] != CAUSE_MISPREDICT || cycles < facts->least_cycles)
            continue;
        struct instruction branch = {MFIR_RETIRED, mfir_find(mfir, MFIR_RETIRED, INSN_PC, pc)};
        if (instruction_get(mfir, branch, INSN_CONTROL) != CONTROL_CONDITIONAL)
            continue;
        struct finding *finding =
            finding_add(facts, MECHANISM_UNPREDICTABLE_BRANCH, pc, instruction_get(mfir, branch, INSN_SEQ), cycles);
        finding->evidence = xformat("Starting again after this branch takes %" PRId64 " cycles in all.", cycles);
        finding->remedy = xstrdup("Compute the result without a branch, or group the data by outcome.");
    }
    return true;
}

const struct mechanism unpredictable_branch_mechanism = {.find = find};
