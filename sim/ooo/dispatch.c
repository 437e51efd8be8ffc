/* Rename and dispatch: a uop takes its entries, and joins the list of each producer whose time is not known yet. */
#include "sim/ooo/stages.h"
#include <assert.h>

static const uint8_t queue_bounds[QUEUE_COUNT] = {
    [QUEUE_ROB] = BOUND_ROB, [QUEUE_IQ] = BOUND_IQ,         [QUEUE_LQ] = BOUND_LQ,
    [QUEUE_SQ] = BOUND_SQ,   [QUEUE_INT] = BOUND_REGISTERS, [QUEUE_FP] = BOUND_REGISTERS};

static enum queue first_full_queue(const struct core *core, const struct uop *uop)
{
    if (!core->free[QUEUE_ROB])
        return QUEUE_ROB;
    if (!core->free[register_queue(uop->destination)])
        return register_queue(uop->destination);
    if (!core->free[QUEUE_LQ] && unit_loads(uop->insn.unit))
        return QUEUE_LQ;
    if (!core->free[QUEUE_SQ] && unit_stores(uop->insn.unit))
        return QUEUE_SQ;
    return core->free[QUEUE_IQ] ? QUEUE_COUNT : QUEUE_IQ;
}

void dispatch_depend(struct core *core, struct uop *uop, unsigned input, uint64_t position)
{
    if (position < core->head)
        return;
    struct uop *producer = uop_at(core, position);
    if (producer->writeback != NEVER) {
        uop_take_input(uop, input, producer);
        return;
    }
    uop->next_waiter[input] = producer->waiters;
    producer->waiters = uop_slot(core, uop) << LINK_SHIFT | input;
    uop->linked |= (uint8_t)(1U << input);
}

static void rename_destinations(struct core *core, struct uop *uop)
{
    core->free[register_queue(uop->destination)]--;
    uop->previous_mapping = core->map[uop->insn.rd];
    core->map[uop->insn.rd] = core->dispatched;
    for (unsigned i = uop->more_destinations; i > 0; i--) {
        struct more_registers *more = uop_more_registers(core, uop);
        more->previous_mappings[i] = core->map[more->names[i]];
        core->map[more->names[i]] = core->dispatched;
    }
}

static void restore_destinations(struct core *core, const struct uop *uop)
{
    core->free[register_queue(uop->destination)]++;
    for (unsigned i = 1; i <= uop->more_destinations; i++) {
        const struct more_registers *more = uop_more_registers(core, uop);
        core->map[more->names[i]] = more->previous_mappings[i];
    }
    core->map[uop->insn.rd] = uop->previous_mapping;
}

static void dispatch_uop(struct core *core, struct uop *uop)
{
    core->free[QUEUE_ROB]--;
    core->free[QUEUE_IQ]--;
    uop->dispatch = core->cycle;
    uop->ready = core->cycle + DISPATCH_TO_ISSUE;
    uop->issue = uop->writeback = NEVER;
    uop->issue_bound = BOUND_PIPELINE;
    uop->issue_source = MT_NULL;
    uop->waiters = NO_LINK;
    uop->linked = uop->fflags = 0;
    uop->faulted = false;
    uop->state = UOP_WAITING;
    for (unsigned input = 0; input < SOURCES; input++) {
        uop->producers[input] = core->map[uop->sources[input]];
        dispatch_depend(core, uop, input, uop->producers[input]);
    }
    if (unit_accesses_memory(uop->insn.unit))
        lsq_dispatch(core, uop);
    if (uop->insn.rd)
        rename_destinations(core, uop);
    core->dispatched++;
    if (unit_serializes(uop->insn.unit)) {
        uop->state = UOP_BLOCKED;
        issue_serializing_head(core, BOUND_PIPELINE, MT_NULL);
    } else if (!uop->linked) {
        issue_schedule(core, uop);
    }
}

static void note_bound(const struct core *core, struct uop *uop, uint32_t earlier_in_cycle)
{
    uop->dispatch_source = MT_NULL;
    if (core->blocked != QUEUE_COUNT) {
        uop->dispatch_bound = queue_bounds[core->blocked];
        uop->dispatch_source = core->freed_by[core->blocked];
    } else if (uop->fetch + FETCH_TO_DISPATCH == core->cycle) {
        uop->dispatch_bound = BOUND_PIPELINE;
    } else {
        uop->dispatch_bound = earlier_in_cycle ? BOUND_ORDER : BOUND_WIDTH;
    }
}

uint32_t dispatch_step(struct core *core)
{
    uint32_t count = 0;
    for (; count < core->width && core->dispatched < core->fetched; count++) {
        struct uop *uop = uop_at(core, core->dispatched);
        if (uop->fetch + FETCH_TO_DISPATCH > core->cycle)
            break;
        enum queue full = first_full_queue(core, uop);
        if (full != QUEUE_COUNT) {
            core->blocked = full;
            break;
        }
        note_bound(core, uop, count);
        core->blocked = QUEUE_COUNT;
        /* Only a record's branch is known to be wrong so early. It loses the slots that its wrong path would take. */
        stalls_recover(core, uop->mispredict, uop->seq, uop->pc);
        dispatch_uop(core, uop);
    }
    return count;
}

/* The youngest waiter is first in every list that it is in. */
static void leave_list(struct core *core, struct uop *uop, unsigned input, uint64_t position)
{
    struct uop *producer = uop_at(core, position);
    assert(producer->waiters == (uop_slot(core, uop) << LINK_SHIFT | input));
    producer->waiters = uop->next_waiter[input];
}

void dispatch_undo(struct core *core, struct uop *uop)
{
    core->dispatched--;
    core->free[QUEUE_ROB]++;
    core->free[QUEUE_IQ] += uop->state != UOP_ISSUED;
    issue_cancel(core, uop);
    if (uop->insn.rd)
        restore_destinations(core, uop);
    if (uop->linked >> STORE_INPUT)
        leave_list(core, uop, STORE_INPUT, uop_memory_op(core, uop)->awaited_position);
    for (unsigned input = SOURCES; uop->linked && input-- > 0;)
        if (uop->linked >> input & 1)
            leave_list(core, uop, input, uop->producers[input]);
    if (unit_accesses_memory(uop->insn.unit))
        lsq_undo(core, uop);
}
