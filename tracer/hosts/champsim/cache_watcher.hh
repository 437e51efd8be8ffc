// Follows one cache's tag checks and fills, and turns them into requests, tenancies and replacements.
#ifndef MICROFLOW_CHAMPSIM_CACHE_WATCHER_HH
#define MICROFLOW_CHAMPSIM_CACHE_WATCHER_HH

#include "memory_level.hh"
#include "miss_history.hh"
#include "service.hh"
#include <cache.h>
#include <deque>
#include <optional>
#include <vector>

namespace microflow
{
class CacheWatcher;
using Answers = std::deque<champsim::channel::response_type>;

// An MSHR, or a write-back that waits to be filled.
struct Miss {
    RequestRow row;
    std::vector<std::pair<Flow, Cycle>> joiners;
    std::vector<Miss *> parents;  // the misses above that wait for it
    std::optional<Lookup> reader; // in an L1: the first load or fetch that waits for it
    Interval queued;

    void serve_parents() const;
};

// The caches directly above a level.
struct Uppers {
    std::vector<CacheWatcher *> caches;

    // The miss that waits for a request with these return queues. Null for a request that wants no answer.
    Miss *waiting_for(uint64_t line, const std::vector<Answers *> &to_return) const;
};

// Without page walks and write-backs, as in runs.csv.
struct CacheCounts {
    uint64_t accesses = 0, misses = 0, merges = 0, prefetches = 0;
};

class CacheWatcher : public MemoryLevel
{
  public:
    // `core_channel` is null below the L1.
    CacheWatcher(CACHE &cache, Level level, champsim::channel *core_channel, Recorder &recorder, PageMap &pages);

    CACHE &cache;
    Uppers uppers;
    MemoryLevel *below = nullptr;
    CacheCounts counts;
    const uint64_t hit_cycles;

    void after_cycle() override;
    void finish() override;
    // ChampSim calls these through the cache's replacement module.
    void on_tag_check();
    void on_fill(long set, long way, access_type type);

    Miss *open_miss(uint64_t line);
    Moment moment() const
    {
        return {recorder.now, clog};
    }

    // For the core's watcher: the answer that the core has just taken for a virtual block.
    const Service &answer_for(uint64_t block) const;
    void forget_taken_answers();
    // False only if the core has neither sent a read nor taken an answer in the cycle that it has just run.
    bool core_has_acted() const
    {
        return answers.size() > core_channel->returned.size() || !core_channel->RQ.empty();
    }
    // The blocks that have become writable. The core's watcher empties it.
    std::vector<Service> written;

  private:
    // ChampSim's own packet is gone by the time that its fate is known.
    struct Check {
        champsim::address address, virtual_address, ip;
        Flow seq;
        access_type type;
        Cycle due;
        bool own_prefetch, skips_fill, hit;
        Miss *parent;
        bool refused = false;
    };

    struct Resident {
        Flow fill = none;
        Cycle since = 0;
    };

    bool holds(champsim::address address) const;
    bool is_writeback(access_type type) const;
    Access kind_of(const Check &check) const;
    Lookup lookup_of(const Check &check) const;
    void mark_refused();
    void count(const Check &check, Access kind, bool joins);
    void settle(const Check &check);
    void settle_hit(const Check &check, Access kind);
    RequestRow begin_request(const Check &check, Access kind, MissClass miss_class);
    void wait_for(Miss &miss, const Check &check, Access kind);
    void replace(size_t slot, const RequestRow &fill);
    void write_tenants(const Miss &miss);
    void answer_core(const Miss &miss, champsim::address virtual_address);
    void note_translations();
    void match_answers();

    champsim::channel *core_channel;
    int replacement_event;
    ResourceEvents mshr_events, line_events;
    MissHistory history;
    std::vector<Resident> residents;
    std::unordered_map<uint64_t, Miss> misses;
    std::deque<Miss> writebacks;
    std::unordered_map<uint64_t, Interval> translations; // by virtual page
    Clog clog;
    Cycle last_refusal = 0;
    Flow last_release = none;
    uint64_t all_misses = 0, all_merges = 0; // as ChampSim counts them

    // Of this cycle.
    std::vector<Check> checks;
    size_t queued_checks = 0, mshr_fills = 0;
    std::vector<Service> fresh;

    std::deque<Service> answers; // one for each entry of the core's return queue
};
} // namespace microflow

#endif
