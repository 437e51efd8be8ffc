/* The predictor produces one fetch block a cycle: a run of instructions in one line, up to a taken branch. */
#include "sim/ooo/stages.h"

static struct uop *new_uop(struct core *core, uint64_t pc)
{
    struct uop *uop = uop_at(core, core->predicted++);
    uop->pc = pc;
    uop->branch_id = core->frontend.branch_id;
    uop->fetch_break = core->frontend.next_break;
    uop->taken = uop->btb_miss = uop->throttling = false;
    uop->mispredict = SQUASH_NONE;
    core->frontend.next_break = BREAK_NONE;
    return uop;
}

static void ask_branch_unit(struct core *core, struct uop *uop, uint64_t direct_target)
{
    struct prediction prediction;
    branch_predict(core->branches, uop->pc, uop->insn.length, uop->insn.control, direct_target, &prediction);
    core->frontend.branch_id++;
    uop->taken = prediction.taken;
    uop->btb_miss = prediction.btb_miss;
    uop->throttling = prediction.low_confidence && core->machine.fetch.throttle;
    if (prediction.taken)
        uop->next_pc = prediction.target;
}

/* Predicts a branch whose outcome is known, and says whether fetch goes the right way. Where ideal.branch covers only
 * some code, the branch unit still sees it all, so that history and the return stack serve the rest. */
static bool predict_known(struct core *core, struct uop *uop, bool taken, uint64_t next_pc)
{
    if (core->branches)
        ask_branch_unit(core, uop, next_pc);
    bool right = uop_predicts(uop, taken, next_pc);
    if (!machine_idealizes(&core->machine, core->machine.ideal.branch, uop->pc))
        return right;
    if (core->branches && !right)
        branch_recover(core->branches, uop->branch_id, taken, next_pc);
    uop->taken = taken;
    uop->next_pc = next_pc;
    uop->btb_miss = uop->throttling = false;
    return true;
}

/* A position that a memory-order squash brings round again is answered from the first time. */
static void ask_lookahead(struct core *core, struct uop *uop)
{
    struct lookahead *ahead = &core->lookahead;
    uint64_t *next_pc = &ahead->next_pcs[uop_slot(core, uop)];
    if (core->predicted > ahead->position) {
        struct step step;
        *next_pc = hart_step(&ahead->hart, &step) == TRAP_NONE ? ahead->hart.pc : uop->next_pc;
        ahead->position = core->predicted;
    }
    bool taken = uop->insn.control != CONTROL_CONDITIONAL || *next_pc != uop->next_pc;
    if (uop->insn.control && !predict_known(core, uop, taken, *next_pc))
        ahead->wrong_from = core->predicted;
}

void predict_resynchronize(struct core *core)
{
    struct hart *hart = &core->lookahead.hart;
    struct space *space = hart->space;
    if (!space)
        return;
    struct step step;
    if (hart_step(hart, &step) == TRAP_ECALL) {
        *hart = core->committed; /* the call's effects on memory came through the guest's mirrors */
        hart->space = space;
    }
}

static struct uop *next_from_program(struct core *core)
{
    struct uop *uop = new_uop(core, core->frontend.pc);
    uop->insn = *space_fetch(core->committed.space, uop->pc);
    uop->sources[0] = uop->insn.rs1;
    uop->sources[1] = uop->insn.rs2;
    uop->sources[2] = uop->insn.rs3;
    uop->sources[3] = 0;
    uop->destination = uop->insn.rd >= REGISTER_F0 ? DESTINATION_FP : uop->insn.rd ? DESTINATION_INT : DESTINATION_NONE;
    uop->next_pc = uop->pc + uop->insn.length;
    uint64_t pc_mask = core->committed.isa == ISA_RV32I ? UINT32_MAX : UINT64_MAX;
    if (unit_serializes(uop->insn.unit))
        core->frontend.predict_cycle = NEVER;
    else if (core->lookahead.next_pcs && !core->lookahead.wrong_from)
        ask_lookahead(core, uop);
    else if (uop->insn.control)
        ask_branch_unit(core, uop, (uop->pc + (uint64_t)(int64_t)uop->insn.imm) & pc_mask);
    return uop;
}

/* With no wrong path, prediction waits behind a branch that it got wrong. */
static struct uop *next_from_records(struct core *core)
{
    struct source_record *record = &core->records[core->predicted & core->mask];
    if (!core->source->ops->next(core->source, record)) {
        core->source_ended = true;
        core->frontend.predict_cycle = NEVER;
        return NULL;
    }
    struct uop *uop = new_uop(core, record->pc);
    uop->insn = (struct insn){.unit = record->unit, .control = record->control, .access_bytes = record->access_bytes};
    uop->insn.rd = record->destination_count ? record->destinations[0] : 0;
    uop->more_destinations = (uint8_t)(record->destination_count - (record->destination_count != 0));
    for (int i = 0; i < SOURCES; i++)
        uop->sources[i] = i < record->source_count ? record->sources[i] : 0;
    uop->destination = record->destination_count ? DESTINATION_INT : DESTINATION_NONE;
    uop->next_pc = record->next_pc;
    if (record->control && !predict_known(core, uop, record->taken, record->next_pc)) {
        uop->mispredict = (uint8_t)squash_cause_of(uop, record->taken);
        core->frontend.predict_cycle = NEVER;
    }
    return uop;
}

static void prefetch_line(struct core *core, uint64_t pc)
{
    if (pc / LINE_BYTES == core->frontend.prefetched_line)
        return;
    core->frontend.prefetched_line = pc / LINE_BYTES;
    struct access access = {.address = pc, .pc = pc, .seq = MT_NULL, .kind = ACCESS_PREFETCH};
    hierarchy_access(core->memory, &access, core->cycle);
}

bool predict_step(struct core *core)
{
    struct frontend *front = &core->frontend;
    uint32_t queued = front->block_tail - front->block_head;
    if (core->cycle < front->predict_cycle || (queued && queued >= core->machine.fetch.ftq))
        return false;
    uint64_t first = core->predicted;
    bool btb_redirect = false;
    while (front->predict_cycle != NEVER) {
        const struct uop *uop = core->source_has.oracle ? next_from_program(core) : next_from_records(core);
        if (!uop)
            break;
        front->pc = uop->next_pc;
        if (uop->taken) {
            btb_redirect = uop->btb_miss && front->predict_cycle != NEVER;
            front->next_break = btb_redirect ? BREAK_BTB : BREAK_TAKEN;
            front->predict_cycle = btb_redirect ? NEVER : front->predict_cycle;
            break;
        }
        if (uop_leaves_line(uop) || core->predicted - first == BLOCK_UOPS) {
            front->next_break = BREAK_LINE;
            break;
        }
    }
    if (core->predicted == first)
        return true;
    front->blocks[front->block_tail++ & front->block_mask] = (struct fetch_block){core->predicted, btb_redirect};
    bool ahead_of_fetch = queued || core->cycle < front->fetch_cycle;
    if (core->machine.fetch.ftq && ahead_of_fetch)
        prefetch_line(core, uop_at(core, first)->pc);
    return true;
}
