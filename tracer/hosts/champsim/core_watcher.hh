// Follows instructions from dispatch to retirement, and says which input of each stage came last.
//
// ChampSim renames after dispatch. So a full scheduler or register file holds an instruction back in the ROB, and is an
// input of its issue.
#ifndef MICROFLOW_CHAMPSIM_CORE_WATCHER_HH
#define MICROFLOW_CHAMPSIM_CORE_WATCHER_HH

#include "front_end.hh"
#include "load_store_queues.hh"
#include "stalls.hh"

namespace microflow
{
// Of the instructions that retired in the window.
struct CoreCounts {
    uint64_t branches = 0, mispredicts = 0, loads = 0, stores = 0;
};

class CoreWatcher : public Watcher
{
  public:
    CoreWatcher(const O3_CPU &cpu, CacheWatcher &l1i, CacheWatcher &l1d, Recorder &recorder);

    CoreCounts counts;

    void after_cycle() override;
    void finish() override;

  private:
    void observe_retirement();
    void complete(Instruction &instruction);
    void observe_completion();
    void execute(Instruction &instruction);
    void observe_execution();
    void observe_scheduling();
    void dispatch(const ooo_model_instr &entry, bool first_in_cycle);
    uint64_t observe_dispatch();
    Bound full_queue() const;
    void account_for(uint64_t empty_slots);

    const O3_CPU &cpu;
    CacheWatcher &l1d;
    Recorder &recorder;
    const int retire_event;
    const uint64_t width, decode_to_dispatch, dispatch_to_schedule;
    InFlight instructions;
    FrontEnd front_end;
    LoadStoreQueues queues;
    Stalls stalls;

    // Entries of the ROB, which stay where they are until they retire.
    std::vector<const ooo_model_instr *> waiting, executing;
    bool may_execute = false; // an instruction is new, has a new operand, or found every port taken
    // What stopped dispatch and scheduling in the cycle before, if anything did.
    Bound dispatch_blocked = Bound::unknown, scheduling_blocked = Bound::unknown;
    Flow scheduler_entry_freed_by = none, register_freed_by = none;
    Cycle last_commit = 0;
};
} // namespace microflow

#endif
