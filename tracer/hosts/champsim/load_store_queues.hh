// Follows the entries of the load and store queues.
//
// In ChampSim a load leaves its queue when its data is back. Stores finish in program order, and a committed one leaves
// its queue as soon as the L1D accepts it: it waits for a clogged cache, but never for its own line.
#ifndef MICROFLOW_CHAMPSIM_LOAD_STORE_QUEUES_HH
#define MICROFLOW_CHAMPSIM_LOAD_STORE_QUEUES_HH

#include "cache_watcher.hh"
#include "in_flight.hh"

namespace microflow
{
class LoadStoreQueues
{
  public:
    LoadStoreQueues(const O3_CPU &cpu, InFlight &instructions, CacheWatcher &l1d, Recorder &recorder);

    struct Store {
        Flow seq;
        uint64_t pc;
        champsim::address address;
        Moment commit;
    };

    // The instructions whose writeback, or whose drain, last freed an entry.
    Flow load_entry_freed_by = none, store_entry_freed_by = none;

    // Before this cycle's dispatches are added.
    void observe();
    void add(const ooo_model_instr &entry, Instruction &instruction);
    // After them; `first` is the oldest.
    void find_new_loads(Flow first);
    void commit(Flow seq);
    // Null unless the oldest store has committed.
    const Store *draining() const;
    void finish();

  private:
    struct Load {
        const std::optional<LSQ_ENTRY> *entry;
        Flow seq, store;
        champsim::address address;
        Moment sent;
    };

    struct Drain {
        DrainRow row;
        uint64_t block;
        bool is_last; // of its instruction's stores
    };

    void observe_loads();
    void serve(const Load &load);
    void forward(const Load &load);
    void observe_stores();
    void finish_store(const Store &store);
    void drain(const Store &store, bool is_last);
    void write_drains(bool all);

    const O3_CPU &cpu;
    InFlight &instructions;
    CacheWatcher &l1d;
    Recorder &recorder;
    const uint64_t execute_cycles;
    const int drain_event;

    std::vector<Load> loads;
    bool has_new_loads = false;
    std::deque<Store> stores;
    size_t finished_stores = 0, committed_stores = 0;
    Flow last_finished = none;
    Cycle last_finish = 0;
    std::deque<Drain> drains; // until it is known what supplied their lines
};
} // namespace microflow

#endif
