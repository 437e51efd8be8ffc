#include "reduce/analysis/instruction.h"

static const char *const phase_names[PHASE_COUNT] = {"iq-wait", "memory", "execute", "rob-drain"};
const struct vocabulary phase_words = {phase_names, PHASE_COUNT};

struct instruction instruction_find(struct mfir *mfir, int64_t seq)
{
    struct instruction found = {MFIR_RETIRED, MFIR_NULL};
    if (seq != MFIR_NULL)
        found.row = mfir_find_instruction(mfir, seq, &found.relation);
    return found;
}

struct instruction instruction_previous(struct mfir *mfir, struct instruction at)
{
    if (at.relation != MFIR_RETIRED)
        return instruction_find(mfir, instruction_get(mfir, at, INSN_SEQ) - 1);
    return (struct instruction){MFIR_RETIRED, at.row ? at.row - 1 : MFIR_NULL};
}

bool instruction_has_micro_ops(struct mfir *mfir, int64_t seq)
{
    return mfir_info(mfir)->micro_ops &&
           (instruction_get(mfir, instruction_find(mfir, seq), INSN_MICRO_OP) != MFIR_NULL ||
            instruction_get(mfir, instruction_find(mfir, seq + 1), INSN_MICRO_OP) != MFIR_NULL);
}

int64_t instruction_wrong_path_until(struct mfir *mfir, int64_t seq)
{
    struct instruction found = instruction_find(mfir, seq);
    if (found.relation == MFIR_RETIRED || !squash_is_wrong_path(instruction_get(mfir, found, INSN_SQUASH_CAUSE)))
        return MFIR_NULL;
    return instruction_get(mfir, found, INSN_SQUASH);
}

void instruction_filter_in_flight(struct mfir_scan *scan, int relation, struct interval cycles)
{
    int end = relation == MFIR_RETIRED ? INSN_COMMIT : INSN_SQUASH;
    mfir_scan_filter(scan, (struct mfir_filter){INSN_DISPATCH, 0, cycles.to});
    mfir_scan_filter(scan, (struct mfir_filter){end, cycles.from, INT64_MAX});
}

struct stage_cycles stage_cycles_of(struct mfir *mfir, struct instruction instruction)
{
    return (struct stage_cycles){
        instruction_get(mfir, instruction, INSN_DISPATCH), instruction_get(mfir, instruction, INSN_ISSUE),
        instruction_get(mfir, instruction, INSN_WRITEBACK), instruction_get(mfir, instruction, INSN_COMMIT),
        instruction_get(mfir, instruction, INSN_UNIT)};
}

enum phase phases_largest(const int64_t phases[PHASE_COUNT])
{
    enum phase largest = PHASE_IQ_WAIT;
    for (enum phase phase = PHASE_MEMORY; phase < PHASE_COUNT; phase++)
        if (phases[phase] > phases[largest])
            largest = phase;
    return largest;
}

int64_t rob_dominant_head(struct mfir *mfir, int64_t row, struct interval *held)
{
    int64_t writeback = mfir_value(mfir, MFIR_RETIRED, row, INSN_WRITEBACK), head = MFIR_NULL, longest = -1;
    struct interval drain = {writeback + mfir_info(mfir)->min_commit_cycles,
                             mfir_value(mfir, MFIR_RETIRED, row, INSN_COMMIT)};
    if (writeback == MFIR_NULL || !interval_length(drain) || row == 0)
        return MFIR_NULL;
    int64_t commit = mfir_value(mfir, MFIR_RETIRED, row - 1, INSN_COMMIT);
    for (int64_t older = row - 1; older >= 0 && commit - drain.from > longest; older--) {
        int64_t before = older ? mfir_value(mfir, MFIR_RETIRED, older - 1, INSN_COMMIT) : drain.from;
        struct interval turn = interval_clip((struct interval){before, commit}, drain);
        if (interval_length(turn) > longest) {
            longest = interval_length(turn);
            head = older;
            *held = turn;
        }
        commit = before;
    }
    return head;
}
