// The watchers of a whole ChampSim: one core, its L1I and L1D, an L2, a last-level cache and DRAM.
#ifndef MICROFLOW_CHAMPSIM_MACHINE_WATCHER_HH
#define MICROFLOW_CHAMPSIM_MACHINE_WATCHER_HH

#include "core_watcher.hh"
#include "dram_watcher.hh"
#include <environment.h>

namespace microflow
{
class MachineWatcher
{
  public:
    // Refuses a machine of another shape, before it touches the directory.
    MachineWatcher(champsim::environment &environment, const char *directory);

    // Call these around each cycle of each component.
    void set_time(const champsim::chrono::clock &clock);
    void observe(const champsim::operable &component);
    // The cycles of the window that are over, if `clock` begins another; or else 0.
    uint64_t cycles_before(const champsim::chrono::clock &clock) const;
    bool failed() const;
    void seal(bool at_cycle_limit);

  private:
    struct Shape {
        O3_CPU &cpu;
        CACHE &l1i, &l1d, &l2, &llc;
        MEMORY_CONTROLLER &dram;
    };

    static Shape shape_of(champsim::environment &environment);
    std::string settings() const;
    std::string counters() const;
    void describe();

    Shape shape;
    Recorder recorder;
    PageMap pages;
    std::deque<CacheWatcher> caches; // the L1I, the L1D, and downwards
    std::optional<DramWatcher> dram;
    std::optional<CoreWatcher> core;
    std::vector<std::pair<const champsim::operable *, Watcher *>> watchers;
    champsim::chrono::clock::time_point cycle_end{};
};
} // namespace microflow

#endif
