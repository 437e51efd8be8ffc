/* In-order retirement, and the window that it opens and closes. */
#include "sim/ooo/stages.h"
#include "sim/workload/program_trace.h"

static bool can_commit(const struct core *core, uint64_t position)
{
    if (position == core->dispatched)
        return false;
    uint64_t writeback = uop_at(core, position)->writeback;
    return writeback != NEVER && writeback + WRITEBACK_TO_COMMIT <= core->cycle;
}

void commit_open_window(struct core *core)
{
    hierarchy_count_begin(core->memory);
    if (core->simulation->tracer)
        record_begin(core);
}

/* The trace has to begin before this cycle's first commit, so that all that is in flight is whole in it. */
static bool window_opens_now(const struct core *core)
{
    struct window trial = core->simulation->window;
    for (uint64_t at = core->head; at < core->head + core->width && can_commit(core, at); at++)
        if (window_attempt(&trial, uop_at(core, at)->pc, core->cycle))
            return true;
    return false;
}

static void count_retirement(struct core *core, const struct uop *uop)
{
    core->counts.branches += uop->insn.control != CONTROL_NONE;
    core->counts.loads += unit_loads(uop->insn.unit);
    core->counts.stores += unit_stores(uop->insn.unit);
    core->counts.mispredicts += uop->mispredict != SQUASH_NONE;
}

static void release_registers(struct core *core, const struct uop *uop)
{
    queue_release(core, register_queue(uop->destination), uop->seq);
    core->committed_seq[uop->insn.rd] = uop->seq;
    for (unsigned i = uop->more_destinations; i > 0; i--)
        core->committed_seq[uop_record(core, uop)->destinations[i]] = uop->seq;
}

static void retire(struct core *core, struct uop *uop, bool measured, bool first_in_cycle)
{
    struct simulation *simulation = core->simulation;
    simulation->slots[TOPDOWN_RETIRING] += window_holds(&simulation->window, uop->dispatch);
    if (measured)
        count_retirement(core, uop);
    if (record_wanted(core, uop->seq)) {
        bool at_once = uop->writeback + WRITEBACK_TO_COMMIT == core->cycle;
        record_retire(core, uop, measured, at_once ? BOUND_PIPELINE : first_in_cycle ? BOUND_WIDTH : BOUND_ORDER);
    } else if (simulation->tracer) {
        record_untraced(core, uop);
    }
    queue_release(core, QUEUE_ROB, uop->seq);
    if (uop->destination)
        release_registers(core, uop);
    if (uop->insn.control && core->branches)
        branch_retire(core->branches, uop->taken, uop->next_pc);
    if (unit_accesses_memory(uop->insn.unit))
        lsq_commit(core, uop);
    core->head++;
    core->retired++;
    if (unit_serializes(uop->insn.unit) && !core->finished) {
        predict_resynchronize(core);
        fetch_redirect(core, core->committed.pc, core->cycle, BOUND_SERIALIZE, uop->seq);
    }
}

/* False when nothing more can commit in this run. */
static bool attempt(struct core *core, struct uop *uop, bool first_in_cycle)
{
    struct simulation *simulation = core->simulation;
    struct window *window = &simulation->window;
    bool was_open = window->phase == WINDOW_OPEN, measured = window_attempt(window, uop->pc, core->cycle);
    if (was_open && !measured) {
        core->tail_seq = core->next_seq;
        hierarchy_count_report(core->memory, simulation->observations);
    }
    if (core->retired >= simulation->budget.instructions && !window->filled && !verify_will_halt(core, uop)) {
        window->attempts -= measured;
        simulation_stop(simulation, STATUS_INSTRUCTION_LIMIT);
        core->finished = true;
        return false;
    }
    if (record_wanted(core, uop->seq))
        program_trace_attempt(core->guest, uop->seq);
    else if (core->tail_seq != NEVER)
        program_trace_end(core->guest);
    enum guest_state state = core->source_has.oracle ? verify_attempt(core, uop) : GUEST_RUNNING;
    core->finished = state != GUEST_RUNNING;
    if (state == GUEST_HALTED)
        simulation->terminal_attempts += measured;
    else
        retire(core, uop, measured, first_in_cycle);
    return !core->finished;
}

bool commit_step(struct core *core)
{
    if (!can_commit(core, core->head))
        return false;
    if (core->simulation->window.phase == WINDOW_BEFORE && window_opens_now(core))
        commit_open_window(core);
    uint64_t first = core->head;
    while (attempt(core, uop_at(core, core->head), core->head == first) && core->head - first < core->width &&
           can_commit(core, core->head))
        ;
    core->last_commit = core->cycle;
    core->events += core->head - first;
    if (!core->finished)
        issue_serializing_head(core, BOUND_SERIALIZE, uop_at(core, core->head - 1)->seq);
    return true;
}
