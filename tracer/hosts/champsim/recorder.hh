// The open trace and its clock. The watchers follow the warm-up too, but nothing is written until the window begins.
#ifndef MICROFLOW_CHAMPSIM_RECORDER_HH
#define MICROFLOW_CHAMPSIM_RECORDER_HH

#include "domain.hh"
#include <algorithm>
#include <chrono.h>
#include <cstring>
#include <stdexcept>
#include <string>

namespace microflow
{
// The trace cannot be made, or would be wrong.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// For what holds in every ChampSim that the watchers understand. `otherwise` follows "this ChampSim".
inline void expect(bool holds, const char *otherwise)
{
    if (!holds)
        throw Error(std::string("this ChampSim ") + otherwise + ", so its trace would be wrong");
}

constexpr uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

struct Interval {
    Cycle from = 0, to = 0; // without `to` itself

    uint64_t overlap(Interval other) const
    {
        return excess(std::min(to, other.to), std::max(from, other.from));
    }
};

// The events of a shared resource. A tenancy is written whole when it ends, so one handle serves them all.
struct ResourceEvents {
    int alloc, join, release;
};

class Recorder
{
  public:
    Recorder(const char *directory, champsim::chrono::picoseconds core_period);

    Cycle now = 0;
    Cycle start = none; // the window's first cycle

    bool on() const
    {
        return start != none;
    }

    // Rounded up.
    uint64_t cycles(champsim::chrono::picoseconds time) const
    {
        return static_cast<uint64_t>((time.count() + period.count() - 1) / period.count());
    }

    int event(const std::string &name) const;
    ResourceEvents resource(Level cache, const char *kind) const;
    void describe(const char *key, const std::string &json);
    bool failed() const;
    void seal();

    RequestRow new_request(Level cache);
    Flow flow_of(const RequestRow &request) const
    {
        return first_request + request.serial;
    }

    template <typename Row> void emit(int event_number, Cycle cycle, const Row &row)
    {
        if (!on())
            return;
        uint64_t arguments[sizeof row / sizeof(uint64_t)];
        std::memcpy(arguments, &row, sizeof row);
        mt_emit(tracer, event_number, cycle, arguments);
    }

  private:
    mt_tracer *tracer;
    champsim::chrono::picoseconds period;
    Flow first_request;
    uint64_t requests = 0;
};

// Compares one component of ChampSim with what it saw of it a cycle before.
struct Watcher {
    virtual ~Watcher() = default;
    virtual void after_cycle() = 0;
    // Writes what is still under way, and compares its own counts with ChampSim's.
    virtual void finish() = 0;
};
} // namespace microflow

#endif
