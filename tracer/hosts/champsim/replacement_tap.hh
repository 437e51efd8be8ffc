// A replacement module that stands in front of the user's. It tells a watcher of each tag check and fill, and passes
// every call and result on unchanged.
#ifndef MICROFLOW_CHAMPSIM_REPLACEMENT_TAP_HH
#define MICROFLOW_CHAMPSIM_REPLACEMENT_TAP_HH

#include "cache_watcher.hh"

namespace microflow
{
class ReplacementTap final : public CACHE::replacement_module_concept
{
  public:
    ReplacementTap(std::unique_ptr<CACHE::replacement_module_concept> policy_, CacheWatcher &watcher_)
        : policy(std::move(policy_)), watcher(watcher_)
    {
    }

    void bind(CACHE *cache) override
    {
        policy->bind(cache);
    }

    void impl_initialize_replacement() override
    {
        policy->impl_initialize_replacement();
    }

    long impl_find_victim(uint32_t cpu, uint64_t seq, long set, const CACHE::BLOCK *blocks, champsim::address ip,
                          champsim::address address, access_type type) override
    {
        return policy->impl_find_victim(cpu, seq, set, blocks, ip, address, type);
    }

    void impl_update_replacement_state(uint32_t cpu, long set, long way, champsim::address address,
                                       champsim::address ip, champsim::address victim, access_type type,
                                       bool hit) override
    {
        watcher.on_tag_check();
        policy->impl_update_replacement_state(cpu, set, way, address, ip, victim, type, hit);
    }

    void impl_replacement_cache_fill(uint32_t cpu, long set, long way, champsim::address address, champsim::address ip,
                                     champsim::address victim, access_type type) override
    {
        watcher.on_fill(set, way, type);
        policy->impl_replacement_cache_fill(cpu, set, way, address, ip, victim, type);
    }

    void impl_replacement_final_stats() override
    {
        policy->impl_replacement_final_stats();
    }

  private:
    std::unique_ptr<CACHE::replacement_module_concept> policy;
    CacheWatcher &watcher;
};
} // namespace microflow

#endif
