#include "stalls.hh"

namespace microflow
{
namespace
{
Stall recovery_from(Squash mispredict)
{
    switch (mispredict) {
    case Squash::indirect:
        return Stall::recovery_indirect;
    case Squash::function_return:
        return Stall::recovery_return;
    case Squash::conditional:
        return Stall::recovery_conditional;
    default:
        return Stall::recovery_btb;
    }
}

Stall waiting_for(Level level)
{
    switch (level) {
    case Level::l2:
        return Stall::l2;
    case Level::llc:
        return Stall::llc;
    case Level::dram:
        return Stall::dram;
    default:
        return Stall::l1d;
    }
}
} // namespace

Stalls::Stalls(const O3_CPU &cpu, const InFlight &instructions_, Recorder &recorder_)
    : instructions(instructions_), recorder(recorder_),
      decode_to_dispatch(stage_distance(recorder_, cpu.DISPATCH_LATENCY)), stall_event(recorder_.event("stall"))
{
}

void Stalls::add(Run run)
{
    Run *last = runs.empty() ? nullptr : &runs.back();
    if (last && last->blame == run.blame && last->reason == run.reason && last->seq == run.seq &&
        last->slots_per_cycle == run.slots_per_cycle && last->cycles.to == recorder.now) {
        last->cycles.to++;
        return;
    }
    run.cycles = {recorder.now, recorder.now + 1};
    runs.push_back(run);
}

// The slots that a wrong path would have taken are lost to the branch.
void Stalls::blame_front_end(uint64_t slots)
{
    const Instruction *last = instructions.find(instructions.dispatched - 1);
    if (last && last->row.mispredict != Squash::no && !last->redirects_at_decode) {
        add({Blame::settled, recovery_from(last->row.mispredict), last->row.seq, last->row.pc, slots, {}});
        return;
    }
    Stall reason = last && last->redirects_at_decode ? Stall::redirect : Stall::bandwidth;
    add({Blame::next, reason, instructions.dispatched, none, slots, {}});
}

void Stalls::blame_back_end(uint64_t slots, Stall otherwise)
{
    add({Blame::head, otherwise, instructions.retired, none, slots, {}});
}

void Stalls::blame_store(uint64_t slots, Flow seq, uint64_t pc)
{
    add({Blame::settled, Stall::store, seq, pc, slots, {}});
}

// Takes the run's cycles before `end` off it.
void Stalls::write_until(Run &run, Cycle end, Stall reason)
{
    uint64_t cycles = run.cycles.overlap({0, end});
    if (!cycles)
        return;
    if (!row.cycles || row.reason != reason || row.seq != run.seq || row_start + row.cycles != run.cycles.from) {
        if (row.cycles)
            recorder.emit(stall_event, row_start, row);
        row = {run.seq, run.pc, 0, 0, reason};
        row_start = run.cycles.from;
    }
    row.cycles += cycles;
    row.slots += cycles * run.slots_per_cycle;
    run.cycles.from += cycles;
}

void Stalls::write(Run &run)
{
    const Instruction *found = run.blame == Blame::settled ? nullptr : instructions.find(run.seq);
    const InstructionRow *blamed = found ? &found->row : nullptr;
    if (blamed)
        run.pc = blamed->pc;
    if (run.blame == Blame::next && (!blamed || blamed->decode == none)) {
        write_until(run, none, Stall::frontend_unknown);
    } else if (run.blame == Blame::next) {
        Cycle delivered = blamed->decode + decode_to_dispatch, missed = delivered - blamed->fetch_wait;
        write_until(run, missed - blamed->fetch_translation_wait, run.reason);
        write_until(run, missed, Stall::fetch_translation);
        write_until(run, delivered, Stall::icache);
    } else if (blamed && (blamed->unit == Unit::load || blamed->unit == Unit::load_store)) {
        write_until(run, blamed->issue, run.reason);
        if (blamed->writeback != none)
            write_until(run, blamed->issue + blamed->translation_wait, Stall::translation);
        write_until(run, blamed->writeback,
                    blamed->writeback == none ? Stall::backend_unknown : waiting_for(blamed->level));
    }
    write_until(run, none, run.reason);
}

void Stalls::write_known()
{
    for (; !runs.empty() && runs.front().seq < instructions.retired; runs.pop_front())
        write(runs.front());
}

void Stalls::finish()
{
    for (Run &run : runs)
        write(run);
    if (row.cycles)
        recorder.emit(stall_event, row_start, row);
}
} // namespace microflow
