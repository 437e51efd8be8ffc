#include "load_store_queues.hh"

namespace microflow
{
LoadStoreQueues::LoadStoreQueues(const O3_CPU &cpu_, InFlight &instructions_, CacheWatcher &l1d_, Recorder &recorder_)
    : cpu(cpu_), instructions(instructions_), l1d(l1d_), recorder(recorder_),
      execute_cycles(recorder_.cycles(cpu_.EXEC_LATENCY)), drain_event(recorder_.event("drain"))
{
}

// Of an instruction's several loads, the last to be served stands.
void LoadStoreQueues::serve(const Load &load)
{
    expect(load.sent.cycle != none, "ends a load that it has not sent");
    Instruction &instruction = instructions[load.seq];
    const Service &service = l1d.answer_for(block_of(load.address));
    uint64_t delay = excess(load.sent.cycle, instruction.executed.cycle + execute_cycles + 1);
    Waits unsent = load.sent.clog.explain(delay, instruction.executed.clog);
    Waits waits = unsent + waits_of(service, load.sent, l1d.hit_cycles);
    instruction.late = {0, instruction.executed.cycle + delay - unsent.total(), Bound::unknown, none};

    InstructionRow &row = instruction.row;
    row.data_address = load.address.to<uint64_t>();
    row.level = service.level;
    row.request = service.request;
    row.miss_owner = service.owner;
    row.mshr_wait = waits.mshr;
    row.translation_wait = waits.translation;
    row.queue_wait = service.queued.overlap({std::max(load.sent.cycle, service.missing.from), recorder.now});
    load_entry_freed_by = load.seq;
}

// Forwarding takes no time: the load can complete together with the store.
void LoadStoreQueues::forward(const Load &load)
{
    Instruction &instruction = instructions[load.seq];
    Cycle executed = instruction.executed.cycle;
    if (executed != none && recorder.now >= executed + std::max<uint64_t>(execute_cycles, 1))
        instruction.late = {recorder.now + 1, recorder.now + 1, Bound::operand, load.store};
    load_entry_freed_by = load.store;
}

// An entry changes only when the L1D takes a load or answers one, or when a store finishes.
void LoadStoreQueues::observe_loads()
{
    if (!l1d.core_has_acted() && last_finish != recorder.now)
        return;
    auto kept = loads.begin();
    for (Load &load : loads) {
        const std::optional<LSQ_ENTRY> &entry = *load.entry;
        if (entry && entry->instr_id == load.seq) {
            if (entry->fetch_issued && load.sent.cycle == none)
                load.sent = l1d.moment();
            if (&*kept != &load)
                *kept = load;
            ++kept;
        } else if (load.store != none) {
            forward(load);
        } else {
            serve(load);
        }
    }
    loads.erase(kept, loads.end());
    l1d.forget_taken_answers();
}

void LoadStoreQueues::finish_store(const Store &store)
{
    Instruction &instruction = instructions[store.seq];
    LateStart late{0, excess(recorder.now, execute_cycles), Bound::unknown, none};
    if (last_finished != store.seq && last_finish > instruction.executed.cycle + execute_cycles)
        late = {last_finish - execute_cycles, late.issue, Bound::memory_order, last_finished};
    else if (last_finished == store.seq)
        late = {instruction.late.ready, late.issue, instruction.late.bound, instruction.late.source};
    instruction.late = late;
    last_finished = store.seq;
    last_finish = recorder.now;
}

void LoadStoreQueues::drain(const Store &store, bool is_last)
{
    Waits waits = l1d.moment().clog.explain(recorder.now - store.commit.cycle, store.commit.clog);
    DrainRow row{store.seq,        recorder.now - waits.total(), recorder.now, Level::unknown, none, none, waits.mshr,
                 waits.translation};
    drains.push_back({row, block_of(store.address), is_last && store.commit.cycle >= recorder.start});
    store_entry_freed_by = store.seq;
}

void LoadStoreQueues::write_drains(bool all)
{
    for (const Service &service : l1d.written) {
        for (Drain &each : drains) {
            if (each.block == service.block && each.row.level == Level::unknown) {
                each.row.level = service.level;
                each.row.request = service.request;
                each.row.miss_owner = service.owner;
            }
        }
    }
    l1d.written.clear();
    for (; !drains.empty() && (all || drains.front().row.level != Level::unknown); drains.pop_front())
        if (drains.front().is_last)
            recorder.emit(drain_event, drains.front().row.done, drains.front().row);
}

void LoadStoreQueues::observe_stores()
{
    size_t kept = cpu.SQ.size();
    while (kept && cpu.SQ[kept - 1].instr_id >= instructions.dispatched)
        kept--;
    expect(kept <= stores.size() && stores.size() - kept <= committed_stores, "drains stores before they commit");
    for (; stores.size() > kept; stores.pop_front(), finished_stores--, committed_stores--)
        drain(stores.front(), stores.size() == 1 || stores[1].seq != stores.front().seq);
    while (finished_stores < kept && cpu.SQ[finished_stores].fetch_issued)
        finish_store(stores[finished_stores++]);
}

void LoadStoreQueues::observe()
{
    write_drains(false);
    observe_stores();
    observe_loads();
}

void LoadStoreQueues::add(const ooo_model_instr &entry, Instruction &instruction)
{
    InstructionRow &row = instruction.row;
    for (champsim::address address : entry.source_memory) {
        has_new_loads = true;
        auto store =
            std::find_if(stores.rbegin(), stores.rend(), [&](const Store &each) { return each.address == address; });
        if (store == stores.rend())
            continue;
        row.store_producer = store->seq;
        row.level = Level::forward;
        row.mshr_wait = row.queue_wait = row.translation_wait = 0;
    }
    for (champsim::address address : entry.destination_memory)
        stores.push_back({row.seq, row.pc, address, {}});
}

void LoadStoreQueues::find_new_loads(Flow first)
{
    if (!std::exchange(has_new_loads, false))
        return;
    for (const std::optional<LSQ_ENTRY> &entry : cpu.LQ)
        if (entry && entry->instr_id >= first)
            loads.push_back({&entry, entry->instr_id, entry->producer_id, entry->virtual_address, {}});
}

void LoadStoreQueues::commit(Flow seq)
{
    while (committed_stores < stores.size() && stores[committed_stores].seq == seq)
        stores[committed_stores++].commit = l1d.moment();
}

const LoadStoreQueues::Store *LoadStoreQueues::draining() const
{
    return committed_stores ? &stores.front() : nullptr;
}

void LoadStoreQueues::finish()
{
    write_drains(true);
}
} // namespace microflow
