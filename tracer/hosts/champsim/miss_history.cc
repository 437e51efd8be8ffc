#include "miss_history.hh"
#include <algorithm>

namespace microflow
{
constexpr size_t evictions_per_line = 8, least_evictions = 1 << 16, most_evictions = 1 << 20;

MissHistory::MissHistory(size_t cache_lines)
    : capacity(cache_lines), evictions(std::clamp(cache_lines * evictions_per_line, least_evictions, most_evictions))
{
    places.reserve(capacity);
}

MissClass MissHistory::use(uint64_t line)
{
    if (!recent.empty() && recent.front() == line)
        return MissClass::conflict;
    if (auto place = places.find(line); place != places.end()) {
        recent.splice(recent.begin(), recent, place->second);
        return MissClass::conflict;
    }
    if (recent.size() == capacity) {
        auto place = places.extract(recent.back());
        place.key() = recent.back() = line;
        recent.splice(recent.begin(), recent, place.mapped());
        places.insert(std::move(place));
    } else {
        places.emplace(line, recent.insert(recent.begin(), line));
    }

    uint64_t &group = seen[line / 64], bit = uint64_t{1} << line % 64;
    bool was_seen = group & bit;
    group |= bit;
    return was_seen ? MissClass::capacity : MissClass::cold;
}

void MissHistory::note_eviction(uint64_t line, Flow evictor, const RequestRow &fill)
{
    evictions[line % evictions.size()] = {line, evictor, fill.pc, fill.kind};
}

void MissHistory::name_evictor(uint64_t line, RequestRow &miss) const
{
    const Eviction &eviction = evictions[line % evictions.size()];
    if (eviction.line != line)
        return;
    miss.evictor = eviction.evictor;
    miss.evictor_pc = eviction.pc;
    miss.evictor_kind = eviction.kind;
}
} // namespace microflow
