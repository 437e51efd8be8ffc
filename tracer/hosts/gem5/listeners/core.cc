#include "core.hh"

#include "classify.hh"

namespace gem5::microflow
{
namespace
{

std::vector<const BaseCache *> caches_at(const std::vector<CacheAtLevel> &hierarchy, uint64_t level)
{
    std::vector<const BaseCache *> found;
    for (const CacheAtLevel &at : hierarchy)
        if (at.level == level)
            found.push_back(at.cache);
    return found;
}

} // namespace

Core::Core(o3::CPU &cpu, std::vector<CacheAtLevel> all_caches, const std::string &directory,
           std::function<void(Core &)> on_tick)
    : cpu(cpu), parameters(parameters_of(cpu)), hierarchy(std::move(all_caches)), on_tick(std::move(on_tick)),
      trace(directory), frontend(cpu, instructions, !caches_at(hierarchy, Level::l1i).empty()),
      allocation(cpu, instructions), execution(cpu, instructions, allocation, caches_at(hierarchy, Level::l1d)),
      stores(cpu, instructions, allocation, trace),
      stalls(parameters, instructions, frontend, allocation, stores, trace), caches(cpu, instructions, trace, hierarchy)
{
    listen();
}

void Core::listen_to_stage(const char *point, Stage stage)
{
    listeners.add<o3::DynInstPtr>(cpu, point, [this, stage](const o3::DynInstPtr &host) {
        if (Instruction *instruction = window == Window::closed ? nullptr : instructions.in_flight(host->seqNum))
            (this->*stage)(*host, *instruction);
    });
}

void Core::listen()
{
    // "Cycles" also fires when the core goes to sleep or wakes, just after "Sleeping".
    listeners.add<bool>(cpu, "Sleeping", [this](bool) { changing_state = true; });
    listeners.add<uint64_t>(cpu, "Cycles", [this](uint64_t) {
        if (!std::exchange(changing_state, false))
            tick();
    });
    listeners.add<RequestPtr>(cpu, "FetchRequest", [this](const RequestPtr &request) { frontend.requested(request); });
    listeners.add<PacketPtr>(cpu, "InstAccessComplete", [this](PacketPtr) { frontend.answered(); });
    listeners.add<o3::DynInstPtr>(cpu, "Fetch", [this](const o3::DynInstPtr &fetched) {
        if (window != Window::closed)
            frontend.fetched(*fetched, cpu.curCycle());
    });
    listeners.add<std::pair<o3::DynInstPtr, PacketPtr>>(cpu, "DataAccessComplete", [this](const auto &access) {
        if (Instruction *instruction = instructions.find(access.first->seqNum))
            instruction->done_cycle = cpu.curCycle();
    });
    listen_to_stage("Rename", &Core::renamed);
    listen_to_stage("Dispatch", &Core::dispatched);
    listen_to_stage("Execute", &Core::executed);
    listen_to_stage("ToCommit", &Core::wrote_back);
    listen_to_stage("Commit", &Core::committed);
}

bool Core::has_run() const
{
    return first_tick != none;
}

uint64_t Core::cycles_run() const
{
    return cpu.curCycle() - first_tick + 1;
}

void Core::end_cycle(uint64_t next)
{
    if (std::exchange(cycle_is_open, false))
        stalls.end_cycle(last_tick, next);
}

void Core::tick()
{
    uint64_t now = cpu.curCycle();
    first_tick = std::min(first_tick, now);
    on_tick(*this);
    if (window == Window::closed)
        return;
    end_cycle(now);
    if (window == Window::opening && now != last_tick) {
        window = Window::open;
        start_cycle = now;
        counters_at_start = read_counters(cpu, hierarchy);
        trace.recording = true;
    }
    frontend.begin_cycle(now);
    read_signals();
    allocation.begin_cycle(now);
    stores.begin_cycle(now);
    instructions.forget_the_gone();
    trace.check();
    last_tick = now;
    cycle_is_open = true;
}

// What the stages told each other in the last tick, and the squashes that fetch will obey in this one.
void Core::read_signals()
{
    // A fetch that faults makes an instruction without a probe.
    if (!cpu.instList.empty() && cpu.instList.back()->seqNum >= instructions.next_seq())
        frontend.fetched(*cpu.instList.back(), last_tick == none ? first_tick : last_tick);

    const o3::DecodeStruct &decoded = written(cpu.decodeQueue, 1);
    for (int i = 0; i < decoded.size; i++)
        if (Instruction *instruction = instructions.in_flight(decoded.insts[i]->seqNum))
            instruction->decode_cycle = last_tick;

    if (const o3::IEWStruct &iew = written(cpu.iewQueue, 1); iew.squash[0] && iew.includeSquashInst[0])
        execution.violated(iew.squashedSeqNum[0]);

    // A branch may commit before fetch hears of its misprediction.
    const auto &latest = written(cpu.timeBuffer, 1).commitInfo[0];
    if (latest.squash && latest.mispredictInst && latest.mispredictInst->isControl())
        if (Instruction *branch = instructions.in_flight(latest.mispredictInst->seqNum))
            branch->mispredict =
                misprediction_of(*latest.mispredictInst->staticInst, latest.branchTaken && !branch->btb_hit);

    const auto &commit = written(cpu.timeBuffer, parameters.commitToFetchDelay).commitInfo[0];
    const auto &decode = written(cpu.timeBuffer, parameters.decodeToFetchDelay).decodeInfo[0];
    if (commit.squash) {
        read_commit_squash(commit);
        stalls.squashed(cpu.curCycle());
    } else if (Instruction *jump = decode.squash ? instructions.in_flight(decode.doneSeqNum) : nullptr) {
        jump->mispredict = Squash::btb;
        squash(jump->seq + 1, {Bound::btb, Squash::btb, jump->seq, jump->pc});
    }
}

void Core::read_commit_squash(const o3::TimeStruct::CommitComm &signal)
{
    uint64_t first = signal.doneSeqNum + 1;
    const Instruction *victim = instructions.in_flight(first);
    if (const o3::DynInstPtr &branch = signal.mispredictInst) {
        const Instruction *known = instructions.in_flight(branch->seqNum);
        uint64_t cause =
            known && known->mispredict != Squash::no ? known->mispredict : misprediction_of(*branch->staticInst, false);
        squash(first, {Bound::mispredict, cause, branch->seqNum, branch->pcState().instAddr()});
    } else if (victim && victim->violated) {
        squash(first, {Bound::memory_order, Squash::memory_order, victim->violator, victim->violator_pc});
    } else if (const Instruction *head = instructions.oldest(); head && head->faulted) {
        // A trap, such as a system call. gem5 squashes the instruction that raised it.
        squash(first, {Bound::serialize, Squash::unknown, head->seq, head->pc});
    } else {
        squash(first, {Bound::serialize, Squash::unknown, instructions.last_commit.seq, previous.pc});
    }
}

void Core::squash(uint64_t first, const Redirect &redirect)
{
    uint64_t now = cpu.curCycle();
    if (redirect.source != none)
        trace.flush(now, {redirect.source, redirect.source_pc, redirect.cause, first, instructions.next_seq() - 1});
    remove(first, now, redirect);
    frontend.redirected(redirect);
}

void Core::remove(uint64_t first, uint64_t cycle, const Redirect &redirect)
{
    const Instruction *oldest = instructions.oldest();
    if (!oldest)
        return;
    execution.find_issues(first);
    for (uint64_t seq = std::max(first, oldest->seq); seq < instructions.next_seq(); seq++) {
        Instruction *victim = instructions.in_flight(seq);
        if (!victim)
            continue;
        allocation.name_source(*victim);
        victim->squash_cause = redirect.cause;
        victim->squash_source = redirect.source < seq ? redirect.source : none;
        victim->edge = window == Window::closed ? 1 : none;
        victim->mispredict = none;
        if (victim->takes_lq || victim->takes_sq)
            stalls.load_ended(*victim);
        trace.squash(cycle, *victim);
        victim->state = Instruction::State::gone;
    }
}

void Core::renamed(o3::DynInst &renamed, Instruction &instruction)
{
    allocation.renamed(instruction, cpu.curCycle());
    execution.renamed(renamed, instruction);
}

void Core::dispatched(o3::DynInst &dispatched, Instruction &instruction)
{
    allocation.dispatched(instruction, cpu.curCycle());
    execution.dispatched(dispatched, instruction);
    stalls.dispatched();
}

void Core::executed(o3::DynInst &executed, Instruction &instruction)
{
    if (!executed.isSquashed())
        execution.executed(executed, instruction);
}

void Core::wrote_back(o3::DynInst &finished, Instruction &instruction)
{
    execution.wrote_back(finished, instruction);
    if (finished.isMemRef() && instruction.writeback_cycle != none)
        stalls.load_ended(instruction);
}

// The columns that depend on the instruction that committed before. Microcode may loop, so micro-ops are counted here.
void Core::place_after_previous(o3::DynInst &committed, Instruction &instruction)
{
    uint64_t now = cpu.curCycle(), last = instructions.last_commit.cycle;
    // Commit also rests while the ROB marks the victims of a younger branch, for which MFIR has no bound.
    if (instruction.writeback_cycle != none && now <= instruction.writeback_cycle + parameters.iewToCommitDelay + 1)
        instruction.commit_bound = Bound::pipeline;
    else if (known_since(last, now - 1))
        instruction.commit_bound = now == last ? Bound::order : Bound::width;

    bool same_line = (instruction.pc ^ previous.pc) < parameters.fetchBufferSize;
    instruction.fetch_break = instruction.fetch_bound == Bound::btb ? Break::btb
                              : previous.taken                      ? Break::taken
                              : same_line                           ? Break::no
                                                                    : Break::line;
    uint64_t micro_op = previous.continues && previous.pc == instruction.pc ? previous.micro_op + 1 : 0;
    instruction.micro_op = micro_op ? micro_op : none;
    previous = {instruction.pc, micro_op, committed.isMicroop() && !committed.isLastMicroop(),
                instruction.control != Control::no && committed.pcState().branching()};
}

void Core::note_data(const o3::DynInst &committed, Instruction &instruction)
{
    instruction.data_address = committed.effAddr;
    instruction.data_bytes = committed.effSize;
    if (instruction.unit == Unit::store) {
        caches.retired(instruction, committed.physEffAddr);
        return;
    }
    instruction.store_producer = stores.writer_of(committed.effAddr, committed.effSize);
    if (instruction.issue_bound == Bound::store_forward && instruction.issue_source == none)
        instruction.issue_source = instruction.store_producer;
    if (instruction.level == Level::store_forward && instruction.store_producer == none) // a register in the core
        instruction.level = none;
    caches.retired(instruction, committed.physEffAddr);
}

void Core::committed(o3::DynInst &committed, Instruction &instruction)
{
    Moment now = {cpu.curCycle(), instruction.seq};
    place_after_previous(committed, instruction);
    if (committed.isMemRef() && committed.effAddrValid())
        note_data(committed, instruction);
    allocation.name_source(instruction);
    trace.retire(now.cycle, instruction);

    allocation.released(Bound::rob, now);
    if (instruction.takes_lq)
        allocation.released(Bound::lq, now);
    if (committed.numDestRegs())
        allocation.released(Bound::registers, now);
    instructions.last_commit = now;
    instruction.state = Instruction::State::gone;
    if (instruction.takes_sq)
        stores.committed(instruction, now.cycle);
}

void Core::open_window()
{
    if (window != Window::open)
        return;
    stalls.finish();
    trace.restart();
    window = Window::opening;
    start_cycle = none;
}

void Core::close_window()
{
    if (std::exchange(window, Window::closed) != Window::open) {
        caches.finish();
        return;
    }
    uint64_t end = last_tick + 1;
    end_cycle(end);
    remove(0, end, {none, Squash::unknown, none, none});
    stalls.finish();
    caches.finish();
    trace.recording = false;
    trace.describe("start_cycle", std::to_string(start_cycle));
    trace.describe("end_cycle", std::to_string(end));
    if (!counters_at_start.empty())
        trace.describe("counters", counters_between(counters_at_start, read_counters(cpu, hierarchy)));
}

void Core::statistics_were_reset()
{
    caches.statistics_were_reset();
    counters_at_start.clear();
}

void Core::seal(const std::map<std::string, std::string> &description, const std::string &program)
{
    close_window();
    if (start_cycle == none) {
        warn("Microflow: %s did not run in the window, so it has no trace", cpu.name());
        trace.abandon();
        return;
    }
    for (const auto &[key, json] : description)
        trace.describe(key, json);
    trace.describe("width", std::to_string(parameters.dispatchWidth));
    trace.describe("min_issue_cycles", "0");
    trace.describe("min_commit_cycles", std::to_string(uint64_t{parameters.iewToCommitDelay} + 1));
    trace.describe("wrong_path", "true");
    trace.describe("exact_slots", "true");
    trace.describe("iq_freed_at_writeback", "true");
    if (!program.empty())
        trace.store_program(program);
    trace.seal();
}

} // namespace gem5::microflow
