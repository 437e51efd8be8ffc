// The classic caches on one core's way to memory: their misses, MSHRs and replacements. A miss is the life of an MSHR.
// Its waiters are the accesses that began or joined it: instructions in an L1, and the misses of the level above below
// that. gem5 has no probe for the start of a prefetch, so such a miss is found when another probe first meets its MSHR.
#ifndef MICROFLOW_CACHES_HH
#define MICROFLOW_CACHES_HH

#include "host.hh"
#include "instructions.hh"
#include "trace.hh"

#include <list>
#include <unordered_map>

namespace gem5::microflow
{

struct CacheAtLevel {
    BaseCache *cache;
    uint64_t level;
};

class Caches
{
  public:
    Caches(o3::CPU &cpu, Instructions &instructions, Trace &trace, const std::vector<CacheAtLevel> &caches);

    // Sets who else has used the line since it missed.
    void retired(Instruction &access, Addr physical_address);
    void statistics_were_reset();
    // Emits the misses that are under way, and stops watching.
    void finish();

  private:
    struct Miss : RequestRow {
        bool open = false;
        Counter order = 0; // gem5's number for this use of the MSHR
        Addr line = 0;
        std::vector<Tenant> joiners;
        std::vector<uint64_t> waiting_seqs;
        std::vector<std::pair<Miss *, uint64_t>> waiting_misses; // with their serials, for a Miss is used again
    };

    struct Victim {
        Addr line;
        uint64_t dirty, unused_prefetch;
    };

    struct Eviction {
        Addr line = none;
        uint64_t evictor = none, pc = none, kind = none;
    };

    struct Cache {
        Cache(CacheAtLevel at, bool is_last);
        Eviction &eviction_of(Addr line);

        BaseCache &host;
        const uint64_t level;
        const bool is_last;
        std::unordered_map<const MSHR *, Miss> misses;
        std::unordered_map<Addr, uint64_t> fills; // the miss that brought each line
        std::vector<Eviction> evictions;          // direct-mapped, so a later one can make it forget an earlier one
        std::vector<Victim> victims;              // of the fill that is under way
        Tripwire replacements;
        statistics::Counter writebacks = 0;
        uint64_t unblocked_cycle = none, unblocked_by = none;
    };

    // A recent miss of the L1D. Once it is `used`, `seq` is the first instruction that retired with its line.
    struct RecentMiss {
        Addr line = none;
        uint64_t flow = none, seq = none;
        bool used = false;
    };

    void hit(Cache &cache, const Packet &packet);
    void missed(Cache &cache, const Packet &packet);
    void filled(Cache &cache, const Packet &packet);
    void updated(Cache &cache, const CacheDataUpdateProbeArg &update);

    bool is_ours(const gem5::Request &request) const;
    Instruction *accept(const Cache &cache, const Packet &packet);
    Miss &begin(Cache &cache, MSHR &mshr, const Packet &packet, Tick when);
    Miss *miss_in(Cache &cache, MSHR *mshr);
    Miss *sender_of(const Cache &cache, const Packet &packet);
    void end(Miss &miss, uint64_t cycle);
    void replace(Cache &cache, const Eviction &by);
    uint64_t cycle_of(Tick when) const;
    uint64_t virtual_address(Addr physical) const;
    RecentMiss &recent_miss(Addr line);

    o3::CPU &cpu;
    Instructions &instructions;
    Trace &trace;
    const Addr line_mask;
    std::list<Cache> caches;
    std::unordered_map<Addr, Addr> virtual_pages;
    std::vector<RecentMiss> recent_misses; // direct-mapped
    uint64_t serials = 0;
    bool watching = true;
    Listeners listeners;
};

} // namespace gem5::microflow

#endif
