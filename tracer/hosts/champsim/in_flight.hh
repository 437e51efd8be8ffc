// What is known of each instruction on its way through the core. ChampSim has no wrong path and every stage but
// execution keeps program order, so the instructions of a stage are a range of numbers.
#ifndef MICROFLOW_CHAMPSIM_IN_FLIGHT_HH
#define MICROFLOW_CHAMPSIM_IN_FLIGHT_HH

#include "service.hh"
#include <ooo_cpu.h>
#include <vector>

namespace microflow
{
// The last of an instruction's loads and stores to finish, if it started later than the instruction executed.
struct LateStart {
    Cycle ready = 0, issue = 0;
    Bound bound = Bound::unknown;
    Flow source = none;
};

struct Instruction {
    InstructionRow row;
    bool taken = false, writes_register = false;
    bool redirects_at_decode = false;
    Moment fetch_sent;
    Cycle arrival = none; // the first cycle in which it could leave the fetch buffer
    uint64_t icache_cycles = 0, itlb_cycles = 0;
    Moment executed;
    LateStart late;
};

class InFlight
{
  public:
    // A retired instruction stays for as long as a stall may still be blamed on it.
    explicit InFlight(const O3_CPU &cpu)
    {
        size_t most = cpu.IFETCH_BUFFER_SIZE + cpu.DECODE_BUFFER_SIZE + cpu.DIB_HIT_BUFFER_SIZE +
                      cpu.DISPATCH_BUFFER_SIZE + cpu.ROB_SIZE;
        while (mask < 2 * most)
            mask = 2 * mask + 1;
        ring.resize(mask + 1);
    }

    // The first instruction that has not passed each stage.
    Flow predicted = 0, fetched = 0, decoded = 0, dispatched = 0, scheduled = 0, retired = 0;

    Instruction &operator[](Flow seq)
    {
        return ring[seq & mask];
    }

    // Null for none, and for one that is too old or still to come.
    const Instruction *find(Flow seq) const
    {
        const Instruction &found = ring[seq & mask];
        return seq != none && found.row.seq == seq ? &found : nullptr;
    }

  private:
    size_t mask = 1;
    std::vector<Instruction> ring;
};

// A stage that follows another in ChampSim's cycle sees its output a cycle later, also with a latency of zero.
inline uint64_t stage_distance(const Recorder &recorder, champsim::chrono::picoseconds latency)
{
    return std::max<uint64_t>(recorder.cycles(latency), 1);
}
} // namespace microflow

#endif
