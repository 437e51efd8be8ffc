// What each fetch waited for: a redirect, a line from the L1I, or room in the fetch queue.
#ifndef MICROFLOW_FRONTEND_HH
#define MICROFLOW_FRONTEND_HH

#include "host.hh"
#include "instructions.hh"

namespace gem5::microflow
{

// Whether a reason for a stall is the recovery from a squash.
bool is_recovery(uint64_t reason);

class Frontend
{
  public:
    Frontend(o3::CPU &cpu, Instructions &instructions, bool sees_l1i);

    void begin_cycle(uint64_t cycle);
    void requested(const RequestPtr &request);
    void answered();
    void fetched(const o3::DynInst &fetched, uint64_t cycle);
    void redirected(const Redirect &redirect);

    // Why rename has no instruction to take in this cycle.
    StallRow starvation(uint64_t cycle);

  private:
    bool has_missed(uint64_t cycle) const;
    void bind(Instruction &instruction) const;
    void note_btb_lookup();

    o3::CPU &cpu;
    Instructions &instructions;
    const bool sees_l1i;
    Tripwire btb_hits;
    uint64_t last_branch = none; // fetched, but not yet seen to be predicted
    uint64_t last_fetch = none, queue_full_cycle = none;
    int queued = 0;
    uint64_t hit_cycles = none; // the least that a line has taken

    // What has happened since the last fetch.
    struct Wait {
        Redirect redirect;
        RequestPtr request; // while it is unanswered
        uint64_t pc = none, first_request = none, last_request = none, last_answer = none, miss_cycles = 0;
    } wait;
};

} // namespace gem5::microflow

#endif
