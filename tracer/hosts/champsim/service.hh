// How an L1 cache served the core, and what an access waited for on the way.
//
// A cache checks tags in order. A miss that finds no MSHR therefore holds up every access behind it, hits too, and so
// does a full set of accesses that wait for the TLB. The cache is then "clogged".
#ifndef MICROFLOW_CHAMPSIM_SERVICE_HH
#define MICROFLOW_CHAMPSIM_SERVICE_HH

#include "recorder.hh"

namespace microflow
{
struct Waits {
    uint64_t mshr = 0, translation = 0;

    uint64_t total() const
    {
        return mshr + translation;
    }

    Waits operator+(Waits other) const
    {
        return {mshr + other.mshr, translation + other.translation};
    }
};

// For how many cycles a cache has been clogged so far, for each reason.
struct Clog {
    uint64_t mshr = 0, translation = 0;

    // The part of a delay, which began at `since`, that the clog explains.
    Waits explain(uint64_t delay, Clog since) const
    {
        uint64_t for_mshr = std::min(delay, excess(mshr, since.mshr));
        return {for_mshr, std::min(delay - for_mshr, excess(translation, since.translation))};
    }
};

struct Moment {
    Cycle cycle = none;
    Clog clog;
};

// A tag check that hit, or that began or joined a miss.
struct Lookup {
    Moment done;
    Interval translating; // its page's latest miss in the TLB, with the second tag check that follows one
};

struct Service {
    uint64_t block = none; // virtual
    Level level = Level::unknown;
    Lookup lookup;
    Flow request = none, owner = none;
    Interval missing, queued; // from the lookup to the fill; in the DRAM controller
};

// An answer serves all who wait for its block, so its lookup may be another access's, and may precede `sent`.
inline Waits waits_of(const Service &service, Moment sent, uint64_t hit_cycles)
{
    Interval late{sent.cycle + hit_cycles, service.lookup.done.cycle};
    Waits own{0, late.overlap(service.lookup.translating)};
    return own + service.lookup.done.clog.explain(excess(late.to, late.from) - own.translation, sent.clog);
}
} // namespace microflow

#endif
