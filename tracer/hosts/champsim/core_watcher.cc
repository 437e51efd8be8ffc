#include "core_watcher.hh"

namespace microflow
{
CoreWatcher::CoreWatcher(const O3_CPU &cpu_, CacheWatcher &l1i, CacheWatcher &l1d_, Recorder &recorder_)
    : cpu(cpu_), l1d(l1d_), recorder(recorder_), retire_event(recorder_.event("retire")),
      width(static_cast<uint64_t>(cpu_.DISPATCH_WIDTH)),
      decode_to_dispatch(stage_distance(recorder_, cpu_.DISPATCH_LATENCY)),
      dispatch_to_schedule(stage_distance(recorder_, cpu_.SCHEDULING_LATENCY)), instructions(cpu_),
      front_end(cpu_, instructions, l1i, recorder_), queues(cpu_, instructions, l1d_, recorder_),
      stalls(cpu_, instructions, recorder_)
{
}

void CoreWatcher::observe_retirement()
{
    while (instructions.retired < static_cast<Flow>(cpu.num_retired)) {
        Instruction &instruction = instructions[instructions.retired++];
        InstructionRow &row = instruction.row;
        expect(row.writeback != none, "retires an instruction that has not completed");
        row.commit_bound = row.writeback + 1 == recorder.now ? Bound::pipeline
                           : last_commit == recorder.now     ? Bound::order
                                                             : Bound::width;
        last_commit = recorder.now;
        if (instruction.writes_register)
            register_freed_by = row.seq;
        queues.commit(row.seq);
        if (!recorder.on())
            continue;
        recorder.emit(retire_event, recorder.now, row);
        counts.branches += row.control != Control::plain;
        counts.mispredicts += row.mispredict != Squash::no;
        counts.loads += row.unit == Unit::load || row.unit == Unit::load_store;
        counts.stores += row.unit == Unit::store || row.unit == Unit::load_store;
    }
}

// An access that waited for a port or for a store issues when that wait is over.
void CoreWatcher::complete(Instruction &instruction)
{
    InstructionRow &row = instruction.row;
    const LateStart &late = instruction.late;
    row.writeback = recorder.now;
    row.issue = std::clamp(late.issue, row.issue, row.writeback);
    if (late.source != none && late.ready > row.ready) {
        row.ready = std::min(late.ready, row.issue);
        row.issue_bound = late.bound;
        row.issue_source = late.source;
    }
    if (row.level == Level::unknown)
        return;
    uint64_t left = row.writeback - row.issue;
    for (uint64_t *wait : {&row.translation_wait, &row.mshr_wait, &row.queue_wait}) {
        *wait = std::min(*wait, left);
        left -= *wait;
    }
}

void CoreWatcher::observe_completion()
{
    auto kept = executing.begin();
    for (const ooo_model_instr *entry : executing) {
        if (entry->completed)
            complete(instructions[entry->instr_id]);
        else
            *kept++ = entry;
    }
    may_execute |= kept != executing.end();
    executing.erase(kept, executing.end());
}

void CoreWatcher::execute(Instruction &instruction)
{
    InstructionRow &row = instruction.row;
    instruction.executed = l1d.moment();
    row.issue = recorder.now;
    for (Flow seq : row.producers) {
        const Instruction *producer = instructions.find(seq);
        if (!producer)
            continue;
        expect(producer->row.writeback != none, "executes an instruction before its operands are there");
        if (producer->row.writeback > row.ready) {
            row.ready = producer->row.writeback;
            row.issue_bound = Bound::operand;
            row.issue_source = seq;
        }
    }
}

// An access may get a later issue cycle than this, so another instruction is the better source of a freed entry.
void CoreWatcher::observe_execution()
{
    if (!may_execute)
        return;
    bool freed_on_time = false;
    auto kept = waiting.begin();
    for (const ooo_model_instr *entry : waiting) {
        if (!entry->executed) {
            *kept++ = entry;
            continue;
        }
        Instruction &instruction = instructions[entry->instr_id];
        execute(instruction);
        executing.push_back(entry);
        if (!freed_on_time)
            scheduler_entry_freed_by = entry->instr_id;
        freed_on_time |= instruction.row.unit == Unit::alu;
    }
    may_execute = waiting.end() - kept >= static_cast<long>(cpu.EXEC_WIDTH);
    waiting.erase(kept, waiting.end());
}

void CoreWatcher::observe_scheduling()
{
    for (; instructions.scheduled < instructions.dispatched; instructions.scheduled++) {
        const ooo_model_instr &entry = cpu.ROB[instructions.scheduled - instructions.retired];
        InstructionRow &row = instructions[instructions.scheduled].row;
        Cycle due = row.dispatch + dispatch_to_schedule;
        if (!entry.scheduled && recorder.now >= due) {
            bool full = waiting.size() >= static_cast<size_t>(cpu.SCHEDULER_SIZE);
            scheduling_blocked = full ? Bound::iq : Bound::registers;
            return;
        }
        if (!entry.scheduled)
            break;
        waiting.push_back(&entry);
        may_execute = true;
        row.ready = recorder.now + 1;
        row.issue_bound = Bound::pipeline;
        if (recorder.now > due && scheduling_blocked != Bound::unknown) {
            row.issue_bound = scheduling_blocked;
            row.issue_source = scheduling_blocked == Bound::iq ? scheduler_entry_freed_by : register_freed_by;
        }
    }
    scheduling_blocked = Bound::unknown;
}

void CoreWatcher::dispatch(const ooo_model_instr &entry, bool first_in_cycle)
{
    Instruction &instruction = instructions[instructions.dispatched];
    InstructionRow &row = instruction.row;
    expect(entry.instr_id == row.seq && row.decode != none, "dispatches an instruction that it has not decoded");
    row.dispatch = recorder.now;
    if (first_in_cycle && dispatch_blocked != Bound::unknown) {
        row.dispatch_bound = dispatch_blocked;
        row.dispatch_source = dispatch_blocked == Bound::rob  ? row.seq - cpu.ROB_SIZE
                              : dispatch_blocked == Bound::lq ? queues.load_entry_freed_by
                                                              : queues.store_entry_freed_by;
    } else if (row.dispatch <= row.decode + decode_to_dispatch) {
        row.dispatch_bound = Bound::pipeline;
    } else {
        row.dispatch_bound = first_in_cycle ? Bound::width : Bound::order;
    }
    queues.add(entry, instruction);
    instructions.dispatched++;
}

uint64_t CoreWatcher::observe_dispatch()
{
    Flow first = instructions.dispatched;
    while (instructions.dispatched - instructions.retired < cpu.ROB.size())
        dispatch(cpu.ROB[instructions.dispatched - instructions.retired], instructions.dispatched == first);
    queues.find_new_loads(first);
    return instructions.dispatched - first;
}

// What keeps the next instruction out of a free dispatch slot, if the front end has delivered it.
Bound CoreWatcher::full_queue() const
{
    const Instruction *next = instructions.find(instructions.dispatched);
    if (!next || next->row.decode == none || cpu.DISPATCH_BUFFER.front().ready_time > cpu.current_time)
        return Bound::unknown;
    if (cpu.ROB.size() == cpu.ROB_SIZE)
        return Bound::rob;
    return cpu.SQ.size() + cpu.DISPATCH_BUFFER.front().destination_memory.size() > cpu.SQ_SIZE ? Bound::sq : Bound::lq;
}

void CoreWatcher::account_for(uint64_t empty_slots)
{
    const LoadStoreQueues::Store *draining = queues.draining();
    if (dispatch_blocked == Bound::sq && draining)
        stalls.blame_store(empty_slots, draining->seq, draining->pc);
    else if (dispatch_blocked == Bound::unknown)
        stalls.blame_front_end(empty_slots);
    else if (scheduling_blocked != Bound::unknown)
        stalls.blame_back_end(empty_slots, scheduling_blocked == Bound::iq ? Stall::iq : Stall::registers);
    else if (dispatch_blocked == Bound::rob)
        stalls.blame_back_end(empty_slots, Stall::rob);
    else
        stalls.blame_back_end(empty_slots, dispatch_blocked == Bound::lq ? Stall::l1d : Stall::store);
}

// In the order of ChampSim's own stages.
void CoreWatcher::after_cycle()
{
    observe_retirement();
    observe_completion();
    observe_execution();
    observe_scheduling();
    queues.observe();
    uint64_t empty_slots = excess(width, observe_dispatch());
    dispatch_blocked = empty_slots ? full_queue() : Bound::unknown;
    if (empty_slots && recorder.on())
        account_for(empty_slots);
    stalls.write_known();
    front_end.observe();
}

void CoreWatcher::finish()
{
    stalls.finish();
    queues.finish();
    int unfinished_event = recorder.event("unfinished");
    for (Flow seq = instructions.retired; seq < instructions.predicted; seq++) {
        InstructionRow row = instructions[seq].row;
        row.edge = 1;
        if (row.issue == none)
            row.ready = none;
        recorder.emit(unfinished_event, recorder.now + 1, row);
    }
    expect(front_end.mispredictions == static_cast<uint64_t>(cpu.sim_stats.branch_type_misses.total()),
           "counts other mispredictions than those that were seen");
}
} // namespace microflow
