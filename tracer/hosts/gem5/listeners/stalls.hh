// Gives every empty dispatch slot its reason. A slot is empty because of what rename lacked some cycles before.
#ifndef MICROFLOW_STALLS_HH
#define MICROFLOW_STALLS_HH

#include "frontend.hh"
#include "stores.hh"

namespace gem5::microflow
{

class Stalls
{
  public:
    Stalls(const BaseO3CPUParams &parameters, Instructions &instructions, Frontend &frontend, Allocation &allocation,
           Stores &stores, Trace &trace);

    void dispatched();
    // The core ticked in `cycle`, and not again before `next`.
    void end_cycle(uint64_t cycle, uint64_t next);
    // What was on its way from rename to dispatch is lost to a squash.
    void squashed(uint64_t cycle);
    // A load has its data, or is squashed.
    void load_ended(const Instruction &load);
    void finish();

  private:
    // Rename was full of `bound`, or else was starved.
    struct Bubble {
        uint64_t bound = none;
        StallRow starvation;
    };

    // Its reason is none while it waits for the level that serves the load at the ROB's head.
    struct Run {
        uint64_t cycle;
        StallRow row;
    };

    StallRow blame_backend(uint64_t bound);
    void add(uint64_t cycle, const StallRow &row);
    void emit_settled();

    const uint64_t width;
    Instructions &instructions;
    Frontend &frontend;
    Allocation &allocation;
    Stores &stores;
    Trace &trace;
    std::deque<Bubble> bubbles; // between rename and dispatch
    std::deque<Run> runs;
    uint64_t used_slots = 0;
};

} // namespace gem5::microflow

#endif
