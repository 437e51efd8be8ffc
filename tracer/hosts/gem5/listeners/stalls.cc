#include "stalls.hh"

namespace gem5::microflow
{
namespace
{

uint64_t stall_of_level(uint64_t level)
{
    switch (level) {
    case Level::l1d:
    case Level::store_forward:
        return Stall::l1d;
    case Level::l2:
        return Stall::l2;
    case Level::llc:
        return Stall::llc;
    case Level::dram:
        return Stall::dram;
    default:
        return Stall::backend_unknown;
    }
}

uint64_t stall_of_bound(uint64_t bound)
{
    switch (bound) {
    case Bound::rob:
        return Stall::rob;
    case Bound::iq:
        return Stall::iq;
    case Bound::lq:
        return Stall::l1d;
    case Bound::sq:
        return Stall::store;
    case Bound::registers:
        return Stall::registers;
    default:
        return Stall::serialize;
    }
}

StallRow blame(const Instruction *instruction, uint64_t reason)
{
    StallRow row;
    row.seq = instruction ? instruction->seq : none;
    row.pc = instruction ? instruction->pc : none;
    row.reason = reason;
    return row;
}

} // namespace

Stalls::Stalls(const BaseO3CPUParams &parameters, Instructions &instructions, Frontend &frontend,
               Allocation &allocation, Stores &stores, Trace &trace)
    : width(parameters.dispatchWidth), instructions(instructions), frontend(frontend), allocation(allocation),
      stores(stores), trace(trace), bubbles(parameters.renameToIEWDelay, {none, blame(nullptr, Stall::bandwidth)})
{
}

void Stalls::dispatched()
{
    used_slots++;
}

StallRow Stalls::blame_backend(uint64_t bound)
{
    if (const Instruction *store = stores.oldest_draining(); store && bound == Bound::sq)
        return blame(store, Stall::store);
    const Instruction *head = instructions.oldest();
    bool loading = head && (head->unit == Unit::load || head->unit == Unit::atomic) && head->issue_cycle != none &&
                   head->writeback_cycle == none;
    return blame(head, loading ? none : stall_of_bound(bound));
}

void Stalls::end_cycle(uint64_t cycle, uint64_t next)
{
    Bubble latest = {allocation.end_cycle(cycle), frontend.starvation(cycle)};
    if (latest.bound == none && !is_recovery(latest.starvation.reason))
        latest.bound = allocation.full_window();
    bubbles.push_back(latest);
    Bubble bubble = bubbles.front();
    bubbles.pop_front();
    if (next == cycle) // a core that is woken may tick twice in a cycle
        return;
    uint64_t empty_slots = width * (next - cycle) - used_slots;
    used_slots = 0;
    if (!empty_slots || !trace.recording)
        return;
    StallRow row = bubble.bound == none ? bubble.starvation : blame_backend(bubble.bound);
    row.cycles = next - cycle;
    row.slots = empty_slots;
    add(cycle, row);
}

void Stalls::squashed(uint64_t cycle)
{
    std::fill(bubbles.begin(), bubbles.end(), Bubble{none, frontend.starvation(cycle)});
}

void Stalls::add(uint64_t cycle, const StallRow &row)
{
    Run *last = runs.empty() ? nullptr : &runs.back();
    if (last && last->row.reason == row.reason && last->row.seq == row.seq && last->cycle + last->row.cycles == cycle) {
        last->row.cycles += row.cycles;
        last->row.slots += row.slots;
        last->row.pc = std::min(last->row.pc, row.pc);
        return;
    }
    emit_settled();
    runs.push_back({cycle, row});
}

void Stalls::emit_settled()
{
    for (; !runs.empty() && runs.front().row.reason != none; runs.pop_front())
        trace.stall(runs.front().cycle, runs.front().row);
}

void Stalls::load_ended(const Instruction &load)
{
    for (Run &run : runs)
        if (run.row.reason == none && run.row.seq == load.seq)
            run.row.reason = stall_of_level(load.level);
}

void Stalls::finish()
{
    for (Run &run : runs)
        if (run.row.reason == none)
            run.row.reason = Stall::backend_unknown;
    emit_settled();
}

} // namespace gem5::microflow
