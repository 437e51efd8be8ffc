// What is known of the instructions in the core. gem5's own objects are never kept, so they live no longer for this.
#ifndef MICROFLOW_INSTRUCTIONS_HH
#define MICROFLOW_INSTRUCTIONS_HH

#include "rows.hh"

#include <algorithm>
#include <deque>
#include <vector>

namespace gem5::microflow
{

// An instruction, and the cycle in which it did something.
struct Moment {
    uint64_t cycle = none, seq = none;
};

// Why fetch started again at another place.
struct Redirect {
    uint64_t bound = none, cause = none, source = none, source_pc = none;
};

struct Instruction : InstructionRow {
    // A store is draining from its commit until it leaves the store queue.
    enum class State { in_flight, draining, gone } state = State::in_flight;
    Redirect redirect; // if it is the first to be fetched after one
    bool btb_hit = false, faulted = false;

    bool takes_lq = false, takes_sq = false;
    uint64_t held_by = none, held_from = none, held_until = none; // a bound, and the cycles in which rename lacked it

    bool follows_store = false; // the memory dependence unit holds it back
    bool violated = false;      // a load that passed `violator`, an older store
    uint64_t violator = none, violator_pc = none;
    uint64_t execute_delay = none; // from issue to execution
    bool refused = false;          // the L1D was blocked at its last attempt

    uint64_t wanted_cycle = none;   // it could first have gone to the L1D
    uint64_t accepted_cycle = none; // it did
    bool waited_for_cache = false;  // the L1D was blocked in between
    uint64_t done_cycle = none;     // the answer came
};

class Instructions
{
  public:
    uint64_t next_seq() const
    {
        return next;
    }

    // References to the others may become invalid.
    Instruction &add(uint64_t seq)
    {
        if (first == next)
            first = next = seq;
        while (seq - first >= ring.size())
            grow();
        for (; next <= seq; next++)
            at(next).state = Instruction::State::gone;
        at(seq) = {};
        at(seq).seq = seq;
        return at(seq);
    }

    // Null for one that is gone.
    Instruction *find(uint64_t seq)
    {
        Instruction *found = seq >= first && seq < next ? &at(seq) : nullptr;
        return found && found->state != Instruction::State::gone ? found : nullptr;
    }

    Instruction *in_flight(uint64_t seq)
    {
        Instruction *found = find(seq);
        return found && found->state == Instruction::State::in_flight ? found : nullptr;
    }

    // Each of these is null if there is none.
    Instruction *oldest()
    {
        return first_without(commit_cursor, &InstructionRow::commit_bound);
    }

    Instruction *next_to_rename()
    {
        return first_without(rename_cursor, &InstructionRow::rename_cycle);
    }

    void forget_the_gone()
    {
        while (first < next && at(first).state == Instruction::State::gone)
            first++;
    }

    Moment last_dispatch, last_commit, last_drain;

  private:
    Instruction &at(uint64_t seq)
    {
        return ring[seq & mask];
    }

    void grow()
    {
        std::vector<Instruction> larger(2 * ring.size());
        for (uint64_t seq = first; seq < next; seq++)
            larger[seq % larger.size()] = at(seq);
        ring = std::move(larger);
        mask = ring.size() - 1;
    }

    Instruction *first_without(uint64_t &cursor, uint64_t InstructionRow::*column)
    {
        for (cursor = std::max(cursor, first); cursor < next_seq(); cursor++)
            if (Instruction *found = in_flight(cursor); found && found->*column == none)
                return found;
        return nullptr;
    }

    std::vector<Instruction> ring = std::vector<Instruction>(1); // by seq, from `first` up to `next`
    uint64_t mask = 0, first = 0, next = 0, commit_cursor = 0, rename_cursor = 0;
};

} // namespace gem5::microflow

#endif
