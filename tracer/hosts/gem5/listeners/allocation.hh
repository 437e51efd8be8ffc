// What each dispatch waited for. gem5 allocates in rename, from the counts of free entries that the later stages send
// back, so the same signals tell here which structure is full. An instruction is held while it could have reached
// rename, and rename lacks an entry for it. A release is an instruction giving such an entry up.
#ifndef MICROFLOW_ALLOCATION_HH
#define MICROFLOW_ALLOCATION_HH

#include "host.hh"
#include "instructions.hh"

namespace gem5::microflow
{

class Allocation
{
  public:
    Allocation(o3::CPU &cpu, Instructions &instructions);

    void begin_cycle(uint64_t cycle);
    // The bound that held the next instruction in this cycle, or none.
    uint64_t end_cycle(uint64_t cycle);
    // Bound::rob or Bound::iq if no instruction at all could be renamed, or none.
    uint64_t full_window() const;

    void renamed(Instruction &instruction, uint64_t cycle);
    void dispatched(Instruction &instruction, uint64_t cycle);
    // An issue is seen only once the instruction executes, so releases may come late and out of order.
    void released(uint64_t bound, Moment release);
    // Names the release that let a held instruction go on. All older instructions have made theirs by the time it ends.
    void name_source(Instruction &instruction) const;

  private:
    struct Structure {
        int free = 0, promised = 0;  // as last reported; renamed since
        uint64_t delay = 0;          // from a release until rename can use the entry
        uint64_t full_cycle = none;  // the last that began with no entry free, whatever rename thought
        std::deque<Moment> releases; // the first of each cycle

        bool is_full() const
        {
            return free <= promised;
        }
    };

    uint64_t lacking(const Instruction &next) const;
    void hold_at_dispatch(Instruction &instruction, uint64_t cycle) const;
    uint64_t arrival(const Instruction &instruction) const;

    o3::CPU &cpu;
    const BaseO3CPUParams &parameters;
    Instructions &instructions;
    Tripwire out_of_registers, serializing;
    const uint64_t restart_cycles; // the longest bubble while the stages unblock one another
    Structure structures[Bound::count];
    uint64_t last_rename = none;
};

} // namespace gem5::microflow

#endif
