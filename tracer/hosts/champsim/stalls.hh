// Gives every empty dispatch slot its reason, by the rules of Microflow's own core. What an instruction waited for is
// known only afterwards, so a run of empty slots is kept until the instruction that it blames has retired.
#ifndef MICROFLOW_CHAMPSIM_STALLS_HH
#define MICROFLOW_CHAMPSIM_STALLS_HH

#include "in_flight.hh"
#include <deque>

namespace microflow
{
class Stalls
{
  public:
    Stalls(const O3_CPU &cpu, const InFlight &instructions, Recorder &recorder);

    // Each is for `slots` of this cycle. In the back end, a load at the ROB's head takes precedence over `otherwise`.
    void blame_front_end(uint64_t slots);
    void blame_back_end(uint64_t slots, Stall otherwise);
    void blame_store(uint64_t slots, Flow seq, uint64_t pc);

    void write_known();
    void finish();

  private:
    enum class Blame { settled, head, next };

    struct Run {
        Blame blame;
        Stall reason;
        Flow seq;
        uint64_t pc, slots_per_cycle;
        Interval cycles;
    };

    void add(Run run);
    void write(Run &run);
    void write_until(Run &run, Cycle end, Stall reason);

    const InFlight &instructions;
    Recorder &recorder;
    const uint64_t decode_to_dispatch;
    const int stall_event;
    std::deque<Run> runs;
    Cycle row_start = 0;
    StallRow row{}; // which the next run may still extend
};
} // namespace microflow

#endif
