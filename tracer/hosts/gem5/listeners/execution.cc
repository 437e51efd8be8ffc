#include "execution.hh"

#include <array>

namespace gem5::microflow
{
namespace
{

// Far more than execute between a store and the issue of a load that it woke.
constexpr size_t kept_orderings = 256;

// MFIR has four producers. Of more, the youngest are kept, since they are the likeliest to come last.
void add_producer(std::array<uint64_t, 4> &producers, uint64_t seq)
{
    auto place = std::find_if(producers.begin(), producers.end(), [=](uint64_t p) { return p == seq || p == none; });
    if (place != producers.end())
        *place = seq;
    else if (auto oldest = std::min_element(producers.begin(), producers.end()); *oldest < seq)
        *oldest = seq;
}

void bind(Instruction &instruction, uint64_t bound, Moment input)
{
    instruction.issue_bound = bound;
    instruction.issue_source = input.seq;
    instruction.ready_cycle = input.cycle;
}

} // namespace

Execution::Execution(o3::CPU &cpu, Instructions &instructions, Allocation &allocation,
                     std::vector<const BaseCache *> l1d)
    : cpu(cpu), instructions(instructions), allocation(allocation), l1d(std::move(l1d)),
      dependent_loads(cpu, "MemDepUnit__0.conflictingLoads"), dependent_stores(cpu, "MemDepUnit__0.conflictingStores")
{
}

Moment *Execution::writer_of(PhysRegIdPtr reg)
{
    if (reg->isFixedMapping() || reg->is(InvalidRegClass))
        return nullptr;
    if (reg->flatIndex() >= writers.size())
        writers.resize(reg->flatIndex() + 1);
    return &writers[reg->flatIndex()];
}

void Execution::renamed(const o3::DynInst &renamed, Instruction &instruction)
{
    std::array<uint64_t, 4> producers = {none, none, none, none};
    for (size_t i = 0; i < renamed.numSrcRegs(); i++)
        if (const Moment *writer = writer_of(renamed.renamedSrcIdx(i)); writer && writer->seq != none)
            add_producer(producers, writer->seq);
    instruction.producer1 = producers[0];
    instruction.producer2 = producers[1];
    instruction.producer3 = producers[2];
    instruction.producer4 = producers[3];

    instruction.destination = Destination::no;
    for (size_t i = 0; i < renamed.numDestRegs(); i++) {
        PhysRegIdPtr reg = renamed.renamedDestIdx(i);
        Moment *writer = writer_of(reg);
        if (!writer)
            continue;
        *writer = {none, instruction.seq};
        if (instruction.destination == Destination::no && !reg->is(CCRegClass))
            instruction.destination = reg->is(IntRegClass) ? Destination::integer : Destination::fp;
    }
}

void Execution::dispatched(const o3::DynInst &dispatched, Instruction &instruction)
{
    if (dispatched.isMemRef()) {
        bool load_waits = dependent_loads.tripped(), store_waits = dependent_stores.tripped();
        instruction.follows_store = load_waits || store_waits;
    } else if (dispatched.isExecuted()) { // a no-op
        bind(instruction, Bound::pipeline, {instruction.dispatch_cycle, none});
        instruction.issue_cycle = instruction.writeback_cycle = instruction.dispatch_cycle;
    }
}

// gem5 does not show which store it chose. That store wakes the access, so it is the last to finish before the issue.
void Execution::bind_to_store(Instruction &instruction) const
{
    for (auto at = orderings.rbegin(); at != orderings.rend() && at->done.cycle > instruction.ready_cycle; ++at) {
        if (at->done.cycle <= instruction.issue_cycle && at->done.seq < instruction.seq) {
            bind(instruction, Bound::memory_order, at->done);
            instruction.store_awaited = at->done.seq;
            return;
        }
    }
}

// It may run only when all that is older has committed, and every store has drained.
void Execution::bind_to_commit(Instruction &instruction) const
{
    const Moment &commit = instructions.last_commit, &drain = instructions.last_drain;
    uint64_t issue = instruction.issue_cycle;
    if (known_since(drain.cycle, instruction.dispatch_cycle) && drain.cycle > commit.cycle)
        bind(instruction, Bound::store_forward, {issue, drain.seq});
    else if (known_since(commit.cycle, instruction.dispatch_cycle))
        bind(instruction, Bound::serialize, {issue, commit.seq});
    else
        bind(instruction, Bound::pipeline, {issue, none});
}

void Execution::first_issue(o3::DynInst &issued, Instruction &instruction)
{
    Tick ticks = cpu.clockEdge() - issued.firstIssue;
    uint64_t ago = ticks == cpu.clockPeriod() ? 1 : uint64_t{cpu.ticksToCycles(ticks)}; // most spare the division
    uint64_t now = cpu.curCycle();
    instruction.issue_cycle = now - std::min(ago, now - instruction.dispatch_cycle);
    instruction.execute_delay = now - instruction.issue_cycle;
    if (!issued.isMemRef())
        allocation.released(Bound::iq, {instruction.issue_cycle, instruction.seq});
    if (issued.isLoad() && !l1d.empty())
        instruction.mshr_wait = 0;
    if (issued.isAtCommit()) {
        bind_to_commit(instruction);
        return;
    }
    bind(instruction, Bound::pipeline, {instruction.dispatch_cycle, none});
    for (size_t i = 0; i < issued.numSrcRegs(); i++) {
        const Moment *writer = writer_of(issued.renamedSrcIdx(i));
        if (writer && writer->cycle > instruction.ready_cycle && writer->cycle <= instruction.issue_cycle &&
            writer->seq < instruction.seq)
            bind(instruction, Bound::operand, *writer);
    }
    if (instruction.follows_store)
        bind_to_store(instruction);
}

// The state in which the last attempt left the access tells why it failed.
void Execution::reissue(o3::DynInst &issued, Instruction &instruction, uint64_t cycle)
{
    if (issued.effAddrValid()) {
        if (instruction.refused || known_since(instruction.mshr_wait, 1))
            instruction.mshr_wait = cycle - instruction.issue_cycle;
        else if (!l1d.empty()) // the cache's ports were all taken
            instruction.issue_cycle = cycle;
        return;
    }
    instruction.issue_cycle = cycle;
    instruction.wanted_cycle = none;
    if (instruction.mshr_wait != none)
        instruction.mshr_wait = 0;
    if (issued.translationStarted()) // it waited for the TLB, for which MFIR has no bound
        bind(instruction, none, {cycle, none});
    else if (issued.isAtCommit())
        bind_to_commit(instruction);
    else // the store is named when the load retires
        bind(instruction, Bound::store_forward, {cycle, none});
}

void Execution::executed(o3::DynInst &executed, Instruction &instruction)
{
    uint64_t now = cpu.curCycle();
    if (instruction.issue_cycle == none)
        first_issue(executed, instruction);
    else if (executed.isMemRef())
        reissue(executed, instruction, now - instruction.execute_delay);
    if (!executed.isLoad() || l1d.empty())
        return;
    instruction.refused = iew_of(cpu).ldstQueue.cacheBlocked() ||
                          std::any_of(l1d.begin(), l1d.end(), [](const BaseCache *bank) { return bank->isBlocked(); });
    if (instruction.refused)
        instruction.wanted_cycle = std::min(instruction.wanted_cycle, now);
}

void Execution::wrote_back(const o3::DynInst &finished, Instruction &instruction)
{
    if (!finished.isExecuted() || instruction.issue_cycle == none) // it only asks commit to run it again
        return;
    Moment now = {cpu.curCycle(), instruction.seq};
    instruction.writeback_cycle = now.cycle;
    instruction.faulted = finished.getFault() != NoFault;
    if (instruction.faulted)
        return;
    for (size_t i = 0; i < finished.numDestRegs(); i++)
        if (Moment *writer = writer_of(finished.renamedDestIdx(i)))
            *writer = now;
    if (finished.isMemRef())
        allocation.released(Bound::iq, now);
    if (finished.isLoad() && finished.effAddrValid() && instruction.done_cycle == none)
        instruction.level = Level::store_forward;
    if (instruction.takes_sq || finished.isReadBarrier() || finished.isWriteBarrier()) {
        orderings.push_back({now, instruction.pc, finished.effAddr, finished.effAddrValid() ? finished.effSize : 0});
        if (orderings.size() > kept_orderings)
            orderings.pop_front();
    }
}

void Execution::violated(uint64_t seq)
{
    Instruction *instruction = instructions.in_flight(seq);
    auto load = std::find_if(cpu.instList.rbegin(), cpu.instList.rend(),
                             [=](const o3::DynInstPtr &other) { return other->seqNum == seq; });
    if (!instruction || load == cpu.instList.rend())
        return;
    instruction->violated = true;
    unsigned shift = parameters_of(cpu).LSQDepCheckShift;
    Addr low = (*load)->effAddr >> shift, high = ((*load)->effAddr + (*load)->effSize - 1) >> shift;
    for (auto at = orderings.rbegin(); at != orderings.rend() && at->done.cycle + 1 >= cpu.curCycle(); ++at) {
        bool overlaps = at->bytes && at->address >> shift <= high && (at->address + at->bytes - 1) >> shift >= low;
        if (overlaps && at->done.seq < seq) {
            instruction->violator = at->done.seq;
            instruction->violator_pc = at->pc;
        }
    }
}

void Execution::find_issues(uint64_t first)
{
    for (auto at = cpu.instList.rbegin(); at != cpu.instList.rend() && (*at)->seqNum >= first; ++at) {
        Instruction *instruction = instructions.in_flight((*at)->seqNum);
        if (instruction && instruction->dispatch_cycle != none && instruction->issue_cycle == none &&
            (*at)->firstIssue != MaxTick)
            first_issue(**at, *instruction);
    }
}

} // namespace gem5::microflow
