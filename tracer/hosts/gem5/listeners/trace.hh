// One core's trace: libmicrotracer, with a function for each kind of row.
#ifndef MICROFLOW_TRACE_HH
#define MICROFLOW_TRACE_HH

#include "rows.hh"

#include <string>
#include <vector>

struct mt_tracer;

namespace gem5::microflow
{

struct Tenant {
    uint64_t flow, cycle;
};

// Any failure is fatal to the simulation. Rows are dropped unless `recording` is set.
class Trace
{
  public:
    explicit Trace(std::string directory);
    Trace(const Trace &) = delete;
    Trace &operator=(const Trace &) = delete;

    // Throws away all that was emitted.
    void restart();
    // Leaves the trace unsealed, so that nothing takes it for a result.
    void abandon();
    void seal();
    // Stops the simulation if the trace can no longer be written.
    void check();

    void describe(const std::string &key, const std::string &json);
    void store_program(const std::string &elf);
    uint64_t request_flow(uint64_t serial) const;

    void retire(uint64_t cycle, const InstructionRow &row);
    void squash(uint64_t cycle, const InstructionRow &row);
    void stall(uint64_t cycle, const StallRow &row);
    void flush(uint64_t cycle, const FlushRow &row);
    void drain(uint64_t cycle, const DrainRow &row);
    void replacement(uint64_t cycle, const ReplacementRow &row);
    // A miss, and its MSHR's tenants. Those of a miss that has not ended have no end either.
    void request(uint64_t cycle, const RequestRow &row, const std::vector<Tenant> &joiners);

    bool recording = false;

  private:
    void open();
    template <class Row> void emit(int event, uint64_t cycle, const Row &row);

    struct MshrEvents {
        int alloc, join, release;
    };

    const std::string directory;
    mt_tracer *tracer = nullptr;
    uint64_t first_request = none;
    struct {
        int retire, squash, discard, stall, flush, drain, request, replacement;
        MshrEvents mshr[cache_levels];
    } events = {};
};

} // namespace gem5::microflow

#endif
