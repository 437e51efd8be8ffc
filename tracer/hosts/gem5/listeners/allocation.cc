#include "allocation.hh"

namespace gem5::microflow
{

Allocation::Allocation(o3::CPU &cpu, Instructions &instructions)
    : cpu(cpu), parameters(parameters_of(cpu)), instructions(instructions),
      out_of_registers(cpu, "rename.fullRegistersEvents"), serializing(cpu, "rename.serializeStallCycles"),
      restart_cycles(parameters.iewToRenameDelay + parameters.renameToDecodeDelay + parameters.decodeToFetchDelay +
                     parameters.fetchToDecodeDelay + parameters.decodeToRenameDelay)
{
    auto prepare = [this](uint64_t bound, unsigned entries, uint64_t delay) {
        structures[bound].free = static_cast<int>(entries);
        structures[bound].delay = delay;
    };
    prepare(Bound::rob, parameters.numROBEntries, parameters.commitToRenameDelay);
    prepare(Bound::iq, parameters.numIQEntries, parameters.iewToRenameDelay);
    prepare(Bound::lq, parameters.LQEntries, parameters.commitToIEWDelay + parameters.iewToRenameDelay);
    prepare(Bound::sq, parameters.SQEntries, parameters.iewToRenameDelay);
    prepare(Bound::registers, 0, uint64_t{parameters.commitToRenameDelay} + 1);
}

void Allocation::begin_cycle(uint64_t cycle)
{
    o3::IEW &queues = iew_of(cpu);
    if (queues.instQueue.isFull(0))
        structures[Bound::iq].full_cycle = cycle;
    if (queues.ldstQueue.lqFull(0))
        structures[Bound::lq].full_cycle = cycle;
    if (queues.ldstQueue.sqFull(0))
        structures[Bound::sq].full_cycle = cycle;

    const auto &iew = written(cpu.timeBuffer, parameters.iewToRenameDelay).iewInfo[0];
    const auto &commit = written(cpu.timeBuffer, parameters.commitToRenameDelay).commitInfo[0];
    if (commit.usedROB)
        structures[Bound::rob].free = commit.freeROBEntries;
    if (iew.usedIQ)
        structures[Bound::iq].free = iew.freeIQEntries;
    if (iew.usedLSQ) {
        structures[Bound::lq].free = iew.freeLQEntries;
        structures[Bound::sq].free = iew.freeSQEntries;
    }
    structures[Bound::rob].promised -= iew.dispatched;
    structures[Bound::iq].promised -= iew.dispatched;
    structures[Bound::lq].promised -= iew.dispatchedToLQ;
    structures[Bound::sq].promised -= iew.dispatchedToSQ;
}

uint64_t Allocation::arrival(const Instruction &instruction) const
{
    return instruction.fetch_cycle + parameters.fetchToDecodeDelay + parameters.decodeToRenameDelay;
}

uint64_t Allocation::full_window() const
{
    return structures[Bound::rob].is_full() ? Bound::rob : structures[Bound::iq].is_full() ? Bound::iq : none;
}

uint64_t Allocation::lacking(const Instruction &next) const
{
    bool lq_full = structures[Bound::lq].is_full(), sq_full = structures[Bound::sq].is_full();
    if (full_window() != none)
        return full_window();
    if (sq_full && next.takes_sq)
        return Bound::sq;
    return lq_full && (next.takes_lq || sq_full) ? Bound::lq : none;
}

uint64_t Allocation::end_cycle(uint64_t cycle)
{
    bool serialized = serializing.tripped(), no_register = out_of_registers.tripped();
    Instruction *next = instructions.next_to_rename();
    if (!next || arrival(*next) > cycle)
        return none;
    uint64_t bound = serialized ? Bound::serialize : no_register ? Bound::registers : lacking(*next);
    if (bound == none)
        return none;
    if (next->held_by != bound)
        next->held_from = cycle;
    next->held_by = bound;
    next->held_until = cycle;
    return bound;
}

// The bound that this sets for a held instruction stands only if no release is found for it.
void Allocation::renamed(Instruction &instruction, uint64_t cycle)
{
    structures[Bound::rob].promised++;
    structures[Bound::iq].promised++;
    structures[Bound::sq].promised += instruction.takes_sq;
    structures[Bound::lq].promised += instruction.takes_lq && !instruction.takes_sq;
    instruction.rename_cycle = cycle;
    if (instruction.held_by != none && cycle > instruction.held_until + restart_cycles)
        instruction.held_by = none;

    // After a squash from commit, rename also waits until the ROB has marked all the victims: a part of the refill.
    bool refills = instruction.redirect.bound != none && instruction.redirect.bound != Bound::btb;
    if (instruction.held_by == Bound::serialize && known_since(instructions.last_commit.cycle, instruction.held_from)) {
        instruction.dispatch_bound = Bound::serialize;
        instruction.dispatch_source = instructions.last_commit.seq;
    } else if (cycle <= arrival(instruction) || refills) {
        instruction.dispatch_bound = Bound::pipeline;
    } else if (known_since(last_rename, cycle - std::min(cycle, restart_cycles))) {
        instruction.dispatch_bound = cycle == last_rename ? Bound::order : Bound::width;
    }
    last_rename = cycle;
}

// Rename's counts lag, so it may pass on more than the queues can take.
void Allocation::hold_at_dispatch(Instruction &instruction, uint64_t cycle) const
{
    uint64_t queue = instruction.takes_sq ? Bound::sq : instruction.takes_lq ? Bound::lq : Bound::iq;
    for (uint64_t bound : {queue, uint64_t{Bound::iq}}) {
        if (known_since(structures[bound].full_cycle, cycle - 1)) {
            instruction.held_by = bound;
            instruction.held_from = cycle - 1;
            instruction.held_until = cycle - (bound != Bound::sq); // a store leaves its queue before the core ticks
            return;
        }
    }
}

void Allocation::dispatched(Instruction &instruction, uint64_t cycle)
{
    uint64_t previous = instructions.last_dispatch.cycle;
    if (cycle > instruction.rename_cycle + parameters.renameToIEWDelay) {
        bool refills = instruction.redirect.bound != none && instruction.redirect.bound != Bound::btb;
        instruction.held_by = instruction.dispatch_source = none;
        instruction.dispatch_bound = cycle == previous                  ? Bound::order
                                     : known_since(previous, cycle - 1) ? Bound::width
                                     : refills                          ? Bound::pipeline
                                                                        : none;
        if (cycle != previous)
            hold_at_dispatch(instruction, cycle);
    }
    instruction.dispatch_cycle = cycle;
    instructions.last_dispatch = {cycle, instruction.seq};
}

void Allocation::released(uint64_t bound, Moment release)
{
    std::deque<Moment> &releases = structures[bound].releases;
    if (!releases.empty() && releases.back().cycle == release.cycle)
        return;
    auto after = releases.end();
    while (after != releases.begin() && std::prev(after)->cycle > release.cycle)
        --after;
    if (after != releases.begin() && std::prev(after)->cycle == release.cycle)
        return;
    releases.insert(after, release);
    const Instruction *oldest = instructions.oldest();
    uint64_t needed_from = oldest ? oldest->fetch_cycle : release.cycle;
    while (!releases.empty() && releases.front().cycle + structures[bound].delay + 1 < needed_from)
        releases.pop_front();
}

void Allocation::name_source(Instruction &instruction) const
{
    if (instruction.held_by == none || instruction.rename_cycle == none)
        return;
    const Structure &structure = structures[instruction.held_by];
    auto in_time = [&](const Moment &release) { return release.cycle + structure.delay <= instruction.held_until + 1; };
    auto after = std::partition_point(structure.releases.begin(), structure.releases.end(), in_time);
    if (after == structure.releases.begin())
        return;
    // The stage that counts the entries may take a cycle longer to report them.
    const Moment &release = *std::prev(after);
    if (release.cycle + structure.delay >= instruction.held_from && release.seq < instruction.seq) {
        instruction.dispatch_bound = instruction.held_by;
        instruction.dispatch_source = release.seq;
    }
}

} // namespace gem5::microflow
