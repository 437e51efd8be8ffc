#include "machine_watcher.hh"
#include <fmt/format.h>

namespace microflow
{
namespace
{
constexpr const char *cannot_show = R"([
    "the wrong path",
    "what an instruction computes",
    "the sizes of accesses",
    "which instruction set off a prefetch or a page walk"])";

// Null if the channel leads to DRAM.
CACHE *cache_behind(champsim::environment &environment, const champsim::channel *channel)
{
    for (CACHE &cache : environment.cache_view())
        if (std::count(cache.upper_levels.begin(), cache.upper_levels.end(), channel))
            return &cache;
    return nullptr;
}

const char *name_of(const CacheWatcher &watcher)
{
    return level_names[static_cast<size_t>(watcher.level)];
}
} // namespace

MachineWatcher::Shape MachineWatcher::shape_of(champsim::environment &environment)
{
    if (size_t cores = environment.cpu_view().size(); cores != 1)
        throw Error(fmt::format("this ChampSim has {} cores, and only one with a single core can be traced", cores));
    O3_CPU &cpu = environment.cpu_view().front();
    CACHE *l1i = cache_behind(environment, cpu.L1I_bus.lower_level);
    CACHE *l1d = cache_behind(environment, cpu.L1D_bus.lower_level);
    auto below = [&](const CACHE *cache) { return cache ? cache_behind(environment, cache->lower_level) : nullptr; };
    CACHE *l2 = below(l1d), *llc = below(l2);
    if (!llc || below(llc) || l1i == l1d || below(l1i) != l2)
        throw Error("this ChampSim's caches cannot be traced: it needs an L1I and an L1D over one L2, and one more "
                    "level between that and DRAM");
    return {cpu, *l1i, *l1d, *l2, *llc, environment.dram_view()};
}

MachineWatcher::MachineWatcher(champsim::environment &environment, const char *directory)
    : shape(shape_of(environment)), recorder(directory, shape.cpu.clock_period)
{
    CacheWatcher &l1i = caches.emplace_back(shape.l1i, Level::l1i, shape.cpu.L1I_bus.lower_level, recorder, pages);
    CacheWatcher &l1d = caches.emplace_back(shape.l1d, Level::l1d, shape.cpu.L1D_bus.lower_level, recorder, pages);
    CacheWatcher &l2 = caches.emplace_back(shape.l2, Level::l2, nullptr, recorder, pages);
    CacheWatcher &llc = caches.emplace_back(shape.llc, Level::llc, nullptr, recorder, pages);
    l1i.below = l1d.below = &l2;
    l2.uppers = {{&l1i, &l1d}};
    l2.below = &llc;
    llc.uppers = {{&l2}};
    llc.below = &dram.emplace(shape.dram, llc, recorder, pages);
    watchers.emplace_back(&shape.cpu, &core.emplace(shape.cpu, l1i, l1d, recorder));
    for (CacheWatcher &watcher : caches)
        watchers.emplace_back(&watcher.cache, &watcher);
    watchers.emplace_back(&shape.dram, &*dram);
}

void MachineWatcher::set_time(const champsim::chrono::clock &clock)
{
    for (; cycle_end < clock.now(); cycle_end += shape.cpu.clock_period)
        recorder.now++;
    if (!recorder.on() && !shape.cpu.warmup)
        recorder.start = static_cast<Cycle>(shape.cpu.sim_stats.begin_cycles) + 1;
}

void MachineWatcher::observe(const champsim::operable &component)
{
    for (auto [watched, watcher] : watchers)
        if (watched == &component)
            watcher->after_cycle();
}

uint64_t MachineWatcher::cycles_before(const champsim::chrono::clock &clock) const
{
    return recorder.on() && cycle_end < clock.now() ? recorder.now + 1 - recorder.start : 0;
}

bool MachineWatcher::failed() const
{
    return recorder.failed();
}

std::string MachineWatcher::settings() const
{
    const O3_CPU &cpu = shape.cpu;
    auto burst = shape.dram.channels.front().DRAM_DBUS_RETURN_TIME / shape.dram.channels.size();
    std::string json = fmt::format(
        R"({{"line_bytes": {}, "core.width": {}, "core.rob": {}, "core.iq": {}, "core.lq": {}, "core.sq": {},)"
        R"("dram.burst_ps": {})",
        BLOCK_SIZE, static_cast<long>(cpu.DISPATCH_WIDTH), cpu.ROB_SIZE, static_cast<long>(cpu.SCHEDULER_SIZE),
        cpu.LQ.size(), cpu.SQ_SIZE, burst.count());
    for (const CacheWatcher &watcher : caches) {
        const CACHE &cache = watcher.cache;
        json += fmt::format(R"(, "{0}.size": {1}, "{0}.ways": {2}, "{0}.mshrs": {3}, "{0}.latency": {4})",
                            name_of(watcher), cache.block.size() * BLOCK_SIZE, cache.NUM_WAY, cache.MSHR_SIZE,
                            recorder.cycles(cache.HIT_LATENCY + cache.FILL_LATENCY));
    }
    return json + "}";
}

std::string MachineWatcher::counters() const
{
    const CoreCounts &retired = core->counts;
    std::string json = fmt::format(
        R"({{"branches": {}, "mispredicts": {}, "loads": {}, "stores": {}, "dram_reads": {}, "dram_writes": {})",
        retired.branches, retired.mispredicts, retired.loads, retired.stores, dram->reads, dram->writes);
    for (const CacheWatcher &watcher : caches) {
        const CacheCounts &counts = watcher.counts;
        json += fmt::format(R"(, "{0}_accesses": {1}, "{0}_misses": {2}, "{0}_merges": {3}, "{0}_prefetches": {4})",
                            name_of(watcher), counts.accesses, counts.misses, counts.merges, counts.prefetches);
    }
    return json + "}";
}

void MachineWatcher::describe()
{
    constexpr double picoseconds_in_a_microsecond = 1e6;
    double frequency_mhz = picoseconds_in_a_microsecond / static_cast<double>(shape.cpu.clock_period.count());
    recorder.describe("source", R"("champsim")");
    recorder.describe("source_version", "\"" MICROFLOW_CHAMPSIM_COMMIT "\"");
    recorder.describe("frequency_mhz", fmt::format("{}", frequency_mhz));
    recorder.describe("start_cycle", std::to_string(recorder.start));
    recorder.describe("end_cycle", std::to_string(recorder.now + 1));
    recorder.describe("width", std::to_string(static_cast<long>(shape.cpu.DISPATCH_WIDTH)));
    recorder.describe("wrong_path", "false");
    recorder.describe("replayable", "false");
    recorder.describe("exact_slots", "true");
    recorder.describe("redirect_at_writeback", "true");
    recorder.describe("lq_freed_at_writeback", "true");
    recorder.describe("cannot_show", cannot_show);
    recorder.describe("settings", settings());
    recorder.describe("counters", counters());
}

void MachineWatcher::seal(bool at_cycle_limit)
{
    if (!recorder.failed()) {
        expect(recorder.on(), "does not run its simulation phase through operable::operate_on");
        for (auto [watched, watcher] : watchers)
            watcher->finish();
        describe();
        if (at_cycle_limit)
            recorder.describe("stopped", R"("cycle-limit")");
    }
    recorder.seal();
}
} // namespace microflow
