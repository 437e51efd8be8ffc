// What a cache has held, which says why it lacks a line. docs/mfir.md defines the classes of misses.
#ifndef MICROFLOW_CHAMPSIM_MISS_HISTORY_HH
#define MICROFLOW_CHAMPSIM_MISS_HISTORY_HH

#include "domain.hh"
#include <list>
#include <unordered_map>
#include <vector>

namespace microflow
{
class MissHistory
{
  public:
    explicit MissHistory(size_t cache_lines);

    // Notes an access, and returns the class that it has if it misses.
    MissClass use(uint64_t line);
    void note_eviction(uint64_t line, Flow evictor, const RequestRow &fill);
    void name_evictor(uint64_t line, RequestRow &miss) const;

  private:
    struct Eviction {
        uint64_t line = none;
        Flow evictor = none;
        uint64_t pc = none;
        Access kind = Access::unknown;
    };

    size_t capacity;
    std::list<uint64_t> recent; // a fully associative LRU cache of the same size, newest first
    std::unordered_map<uint64_t, std::list<uint64_t>::iterator> places;
    std::unordered_map<uint64_t, uint64_t> seen; // a bit for each of 64 neighbouring lines
    std::vector<Eviction> evictions;             // direct-mapped, so a later one can make it forget an earlier one
};
} // namespace microflow

#endif
