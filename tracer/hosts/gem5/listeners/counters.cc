#include "counters.hh"

#include "cpu/pred/bpred_unit.hh"

namespace gem5::microflow
{
namespace
{

void add_cache(Counters &counters, const std::string &name, const BaseCache &cache)
{
    for (int index = 0; index < MemCmd::NUM_MEM_CMDS; index++) {
        MemCmd command(index);
        const BaseCache::CacheCmdStats &counted = *cache.stats.cmd[index];
        if (command == MemCmd::HardPFReq) {
            counters[name + "_prefetches"] += counted.mshrMisses.total();
        } else if (command.isRequest() && command.needsResponse()) {
            counters[name + "_accesses"] += counted.hits.total() + counted.misses.total();
            counters[name + "_misses"] += counted.mshrMisses.total();
            counters[name + "_merges"] += counted.mshrHits.total();
        }
    }
}

} // namespace

Counters read_counters(o3::CPU &cpu, const std::vector<CacheAtLevel> &caches)
{
    auto &committed = *cpu.commitStats[0];
    Counters counters = {{"branches", committed.committedControl[StaticInstFlags::IsControl].value()},
                         {"loads", committed.numMemRefs.value() - committed.numStoreInsts.value()},
                         {"stores", committed.numStoreInsts.value()}};
    const statistics::Info *mispredicted = parameters_of(cpu).branchPred->resolveStat("mispredicted");
    if (const auto *by_kind = dynamic_cast<const statistics::Vector2dInfo *>(mispredicted))
        counters["mispredicts"] = by_kind->total();
    for (const CacheAtLevel &at : caches)
        add_cache(counters, level_names[at.level], *at.cache);
    return counters;
}

std::string counters_between(const Counters &before, const Counters &after)
{
    std::string members;
    for (const auto &[name, value] : after)
        members += (members.empty() ? "\"" : ", \"") + name +
                   "\": " + std::to_string(static_cast<uint64_t>(value - before.at(name)));
    return "{" + members + "}";
}

} // namespace gem5::microflow
