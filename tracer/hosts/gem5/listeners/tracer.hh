// All the traced cores of a simulation, with what they share: the markers and the budget.
#ifndef MICROFLOW_TRACER_HH
#define MICROFLOW_TRACER_HH

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace gem5
{

class SimObject;
class System;

namespace microflow
{

class Core;

// It must last as long as the simulation.
class Tracer
{
  public:
    // The cause with which the simulation loop exits once a core has run for more than `max_cycles`.
    static constexpr const char *cycle_limit = "MICROFLOW_MAX_CYCLES was passed";

    explicit Tracer(uint64_t max_cycles);
    ~Tracer();

    // Each cache comes with the name of its level. Cores are numbered from 0.
    void add_core(SimObject *cpu, const std::vector<std::pair<SimObject *, std::string>> &caches,
                  const std::string &directory);
    // Only the first of each counts.
    void work_begin();
    void work_end();
    // Call before the simulation goes on: the window of a core that was switched out has ended.
    void resume();
    void seal(size_t core, const std::map<std::string, std::string> &description, const std::string &program);

  private:
    void before_tick(Core &core);
    void poll_markers(System &system);

    const uint64_t max_cycles;
    std::vector<std::unique_ptr<Core>> cores;
    bool begun = false, over_budget = false;
    double items_started = 0, items_completed = 0;
};

} // namespace microflow
} // namespace gem5

#endif
