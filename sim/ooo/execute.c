/* What a uop does as it issues. For a program, the core computes every value itself, on the wrong path too. */
#include "sim/ooo/stages.h"

/* A producer that has committed has left its value in the committed registers, and nothing younger can have yet. */
static uint64_t operand(const struct core *core, const struct uop *uop, unsigned input)
{
    uint64_t producer = uop->producers[input];
    const uint64_t *value =
        producer >= core->head ? &uop_at(core, producer)->value : &core->committed.registers[uop->sources[input]];
    return *value;
}

static inline void resolve_branch(struct core *core, struct uop *uop, bool taken, uint64_t next_pc)
{
    if (uop->throttling)
        fetch_branch_resolved(core, uop);
    if (!uop_predicts(uop, taken, next_pc)) {
        uop->mispredict = (uint8_t)squash_cause_of(uop, taken);
        squash_raise(core, uop, slot_position(core, uop_slot(core, uop)) + 1, uop->mispredict);
    }
    uop->taken = taken;
    uop->next_pc = next_pc;
}

static bool execute_record(struct core *core, struct uop *uop)
{
    const struct source_record *record = uop_record(core, uop);
    if (record->load_count && !lsq_load_addressed(core, uop))
        return false;
    if (record->control)
        resolve_branch(core, uop, record->taken, record->next_pc);
    return true;
}

/* The outcome of a wrong-path branch is unknown, so it goes as it was predicted. */
__attribute__((noinline)) static bool execute_micro_op(struct core *core, struct uop *uop)
{
    if (!uop->insn.control && !unit_accesses_memory(uop->insn.unit))
        return true;
    uint32_t slot = uop_slot(core, uop);
    uint64_t position = slot_position(core, slot);
    if (unit_accesses_memory(uop->insn.unit) && !lsq_access_micro_op(core, uop, position))
        return false;
    const struct path_op *op = &core->micro_ops[slot];
    if (uop->insn.control && position_is_wrong(core, position))
        resolve_branch(core, uop, uop->taken, uop->next_pc);
    else if (uop->insn.control)
        resolve_branch(core, uop, path_op_is_taken(op), path_op_target(op));
    return true;
}

bool execute_uop(struct core *core, struct uop *uop)
{
    if (!core->source_has.oracle)
        return core->records ? execute_record(core, uop) : execute_micro_op(core, uop);
    const struct insn *insn = &uop->insn;
    uint64_t rs1 = operand(core, uop, 0), rs2 = operand(core, uop, 1);
    if (unit_serializes(insn->unit)) /* only its timing is here: it takes effect as it commits */
        return insn->unit == UNIT_SYSTEM || lsq_load(core, uop, rs1);
    struct insn_result result;
    insn_compute(insn, core->committed.isa, uop->pc, rs1, rs2, insn->rs3 ? operand(core, uop, 2) : 0,
                 core->committed.frm, &result);
    uop->value = result.value;
    uop->fflags = result.fflags;
    uop->faulted = result.illegal;
    if (insn->control) {
        uop->faulted = core->committed.isa == ISA_RV32I && result.next_pc % 4 != 0;
        bool falls_through = insn->control == CONTROL_CONDITIONAL && result.next_pc == uop->pc + insn->length;
        resolve_branch(core, uop, !falls_through && !uop->faulted, uop->faulted ? uop->next_pc : result.next_pc);
    } else if (insn->unit == UNIT_LOAD) {
        return lsq_load(core, uop, result.value);
    } else if (insn->unit == UNIT_STORE) {
        lsq_store(core, uop, result.value, rs2);
    }
    return true;
}
