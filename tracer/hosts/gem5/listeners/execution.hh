// Producers, and what each issue waited for. A load may be issued several times: again after the L1D refused it, after
// its address was translated, or after a store that held a part of its data.
#ifndef MICROFLOW_EXECUTION_HH
#define MICROFLOW_EXECUTION_HH

#include "allocation.hh"

namespace gem5::microflow
{

class Execution
{
  public:
    // `l1d` has the banks of the L1D, and is empty if that cannot be seen.
    Execution(o3::CPU &cpu, Instructions &instructions, Allocation &allocation, std::vector<const BaseCache *> l1d);

    void renamed(const o3::DynInst &renamed, Instruction &instruction);
    void dispatched(const o3::DynInst &dispatched, Instruction &instruction);
    void executed(o3::DynInst &executed, Instruction &instruction);
    void wrote_back(const o3::DynInst &finished, Instruction &instruction);
    // Finds the store that the load `seq` was just found to have passed.
    void violated(uint64_t seq);
    // No probe marks an issue, so those from `first` on that have not executed yet are looked up before they are lost.
    void find_issues(uint64_t first);

  private:
    // A store or barrier that has executed.
    struct Ordering {
        Moment done;
        uint64_t pc, address, bytes;
    };

    Moment *writer_of(PhysRegIdPtr reg);
    void first_issue(o3::DynInst &issued, Instruction &instruction);
    void reissue(o3::DynInst &issued, Instruction &instruction, uint64_t cycle);
    void bind_to_store(Instruction &instruction) const;
    void bind_to_commit(Instruction &instruction) const;

    o3::CPU &cpu;
    Instructions &instructions;
    Allocation &allocation;
    const std::vector<const BaseCache *> l1d;
    Tripwire dependent_loads, dependent_stores;
    std::vector<Moment> writers; // by physical register, with the cycle of their writeback
    std::deque<Ordering> orderings;
};

} // namespace gem5::microflow

#endif
