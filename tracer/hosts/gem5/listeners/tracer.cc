#include "tracer.hh"

#include "core.hh"
#include "sim/sim_exit.hh"
#include "sim/system.hh"

namespace gem5::microflow
{

Tracer::Tracer(uint64_t max_cycles) : max_cycles(max_cycles)
{
    statistics::registerResetCallback([this] {
        items_started = items_completed = 0;
        for (auto &core : cores)
            core->statistics_were_reset();
    });
}

Tracer::~Tracer() = default;

void Tracer::add_core(SimObject *cpu, const std::vector<std::pair<SimObject *, std::string>> &caches,
                      const std::string &directory)
{
    std::vector<CacheAtLevel> hierarchy;
    for (const auto &[cache, name] : caches) {
        uint64_t level = std::find(level_names, level_names + cache_levels, name) - level_names;
        panic_if(level == cache_levels, "%s is not a level of cache", name);
        hierarchy.push_back({&dynamic_cast<BaseCache &>(*cache), level});
    }
    cores.push_back(std::make_unique<Core>(dynamic_cast<o3::CPU &>(*cpu), hierarchy, directory,
                                           [this](Core &core) { before_tick(core); }));
}

void Tracer::work_begin()
{
    if (std::exchange(begun, true))
        return;
    for (auto &core : cores)
        core->open_window();
}

void Tracer::work_end()
{
    for (auto &core : cores)
        core->close_window();
}

void Tracer::resume()
{
    for (auto &core : cores)
        if (core->has_run() && core->cpu.switchedOut())
            core->close_window();
}

// A marker that does not leave the simulation loop shows only in the statistics of the core that executed it.
void Tracer::poll_markers(System &system)
{
    double started = 0, completed = 0;
    for (ThreadContext *thread : system.threads) {
        started += thread->getCpuPtr()->baseStats.numWorkItemsStarted.value();
        completed += thread->getCpuPtr()->baseStats.numWorkItemsCompleted.value();
    }
    if (started > std::exchange(items_started, started))
        work_begin();
    if (completed > std::exchange(items_completed, completed))
        work_end();
}

void Tracer::before_tick(Core &core)
{
    if (!core.cpu.system->params().exit_on_work_items)
        poll_markers(*core.cpu.system);
    if (core.cycles_run() > max_cycles && !std::exchange(over_budget, true))
        exitSimLoop(cycle_limit);
}

void Tracer::seal(size_t core, const std::map<std::string, std::string> &description, const std::string &program)
{
    cores.at(core)->seal(description, program);
}

} // namespace gem5::microflow
