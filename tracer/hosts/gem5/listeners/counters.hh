// gem5's own statistics, under the names of the counters in a campaign's runs.csv.
#ifndef MICROFLOW_COUNTERS_HH
#define MICROFLOW_COUNTERS_HH

#include "caches.hh"

#include <map>

namespace gem5::microflow
{

using Counters = std::map<std::string, statistics::Counter>;

Counters read_counters(o3::CPU &cpu, const std::vector<CacheAtLevel> &caches);
// A JSON object of what was counted in between.
std::string counters_between(const Counters &before, const Counters &after);

} // namespace gem5::microflow

#endif
