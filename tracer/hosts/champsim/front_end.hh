// Follows instructions from their prediction to the dispatch buffer. An instruction's fetch cycle is the one in which
// it starts through decode without a further wait, so that the widths of both count as fetch. It has waited for the L1I
// or the ITLB only while nothing older was left to decode.
#ifndef MICROFLOW_CHAMPSIM_FRONT_END_HH
#define MICROFLOW_CHAMPSIM_FRONT_END_HH

#include "cache_watcher.hh"
#include "in_flight.hh"
#include <array>

namespace microflow
{
class FrontEnd
{
  public:
    FrontEnd(const O3_CPU &cpu, InFlight &instructions, CacheWatcher &l1i, Recorder &recorder);

    uint64_t mispredictions = 0; // in the window, when they are made, as ChampSim counts them

    void observe();

  private:
    void observe_decode();
    void observe_arrivals();
    void arrive(Instruction &instruction);
    void leave_buffer(Instruction &instruction);
    void bind_fetch(Instruction &instruction, uint64_t decode_cycles);
    void enter(const ooo_model_instr &entry);

    const O3_CPU &cpu;
    InFlight &instructions;
    CacheWatcher &l1i;
    Recorder &recorder;
    const uint64_t fetch_to_decode, dib_to_decode;
    std::array<Flow, 256> last_writers;
    Flow first_awaited = 0; // all that is older has its bytes
};
} // namespace microflow

#endif
