// What the listeners use of gem5: probe points, statistics, and two members that it keeps for subclasses.
#ifndef MICROFLOW_HOST_HH
#define MICROFLOW_HOST_HH

#include "base/logging.hh"
#include "base/stats/info.hh"
#include "cpu/o3/cpu.hh"
#include "cpu/o3/dyn_inst.hh"
#include "mem/cache/base.hh"
#include "params/BaseCache.hh"
#include "params/BaseO3CPU.hh"
#include "sim/probe/probe.hh"

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace gem5::microflow
{

class Listeners
{
  public:
    template <class Argument, class Function> void add(SimObject &object, const char *point, Function function)
    {
        ProbeManager *manager = object.getProbeManager();
        all.push_back(std::make_unique<ProbeListenerArgFunc<Argument>>(manager, point, function));
        // A listener does not say whether it found its point, and adding it twice does no harm.
        if (!manager->addListener(point, *all.back()))
            fatal("Microflow: %s has no probe point \"%s\"", object.name(), point);
    }

  private:
    std::vector<std::unique_ptr<ProbeListener>> all;
};

// Tells when one of gem5's statistics has counted something, which is its only sign of some events.
class Tripwire
{
  public:
    Tripwire(const SimObject &object, const char *name)
        : statistic(dynamic_cast<const statistics::ScalarInfo *>(object.resolveStat(name)))
    {
        if (!statistic)
            fatal("Microflow: %s has no statistic \"%s\"", object.name(), name);
    }

    // Since the last call. A value that fell was reset.
    bool tripped()
    {
        statistics::Counter before = last;
        last = statistic->value();
        return last != before && last > 0;
    }

  private:
    const statistics::ScalarInfo *statistic;
    statistics::Counter last = 0;
};

inline const BaseO3CPUParams &parameters_of(const o3::CPU &cpu)
{
    return static_cast<const BaseO3CPUParams &>(cpu.params());
}

inline const BaseCacheParams &parameters_of(const BaseCache &cache)
{
    return static_cast<const BaseCacheParams &>(cache.params());
}

// What a stage wrote `delay` ticks of the core ago.
template <class Signals> const Signals &written(TimeBuffer<Signals> &buffer, uint64_t delay)
{
    return buffer[-static_cast<int>(delay)];
}

inline o3::IEW &iew_of(o3::CPU &cpu)
{
    struct Subclass : o3::CPU {
        using o3::CPU::iew;
    };
    return cpu.*&Subclass::iew;
}

inline const MSHRQueue &mshrs_of(const BaseCache &cache)
{
    struct Subclass : BaseCache {
        using BaseCache::mshrQueue;
    };
    return cache.*&Subclass::mshrQueue;
}

} // namespace gem5::microflow

#endif
