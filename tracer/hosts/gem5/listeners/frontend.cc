#include "frontend.hh"

#include "classify.hh"
#include "cpu/pred/bpred_unit.hh"

namespace gem5::microflow
{
namespace
{

uint64_t recovery_from(uint64_t cause)
{
    switch (cause) {
    case Squash::conditional:
        return Stall::recovery_conditional;
    case Squash::indirect:
        return Stall::recovery_indirect;
    case Squash::ret:
        return Stall::recovery_return;
    case Squash::btb:
        return Stall::recovery_btb;
    case Squash::memory_order:
        return Stall::recovery_memory_order;
    default:
        return Stall::recovery_unknown;
    }
}

} // namespace

bool is_recovery(uint64_t reason)
{
    for (uint64_t cause = 0; cause < Squash::count; cause++)
        if (reason == recovery_from(cause))
            return true;
    return false;
}

Frontend::Frontend(o3::CPU &cpu, Instructions &instructions, bool sees_l1i)
    : cpu(cpu), instructions(instructions), sees_l1i(sees_l1i), btb_hits(*parameters_of(cpu).branchPred, "BTBHits")
{
}

void Frontend::begin_cycle(uint64_t cycle)
{
    note_btb_lookup();
    queued -= written(cpu.fetchQueue, 1).size;
    if (queued >= static_cast<int>(parameters_of(cpu).fetchQueueSize))
        queue_full_cycle = cycle;
}

// A branch is predicted just after its probe, so the result is there by the next fetch or cycle.
void Frontend::note_btb_lookup()
{
    if (Instruction *branch = instructions.in_flight(last_branch))
        branch->btb_hit = btb_hits.tripped();
    last_branch = none;
}

void Frontend::requested(const RequestPtr &request)
{
    wait.request = request;
    wait.pc = request->getPC();
    wait.last_request = cpu.curCycle();
    wait.first_request = std::min(wait.first_request, wait.last_request);
}

bool Frontend::has_missed(uint64_t cycle) const
{
    if (!wait.request)
        return false;
    return sees_l1i ? wait.request->getAccessDepth() > 0 : cycle - wait.last_request > hit_cycles;
}

void Frontend::answered()
{
    if (!wait.request)
        return;
    wait.last_answer = cpu.curCycle();
    uint64_t latency = wait.last_answer - wait.last_request;
    if (has_missed(wait.last_answer))
        wait.miss_cycles += latency - (hit_cycles < latency ? hit_cycles : 0);
    else
        hit_cycles = std::min(hit_cycles, latency);
    wait.request = nullptr;
}

// The bound stays null after a wait that no probe shows, such as for the TLB.
void Frontend::bind(Instruction &instruction) const
{
    uint64_t cycle = instruction.fetch_cycle;
    bool line_came_last = wait.last_answer == cycle;
    instruction.fetch_wait = line_came_last ? wait.miss_cycles : 0;
    instruction.redirect = wait.redirect;
    if (wait.redirect.bound != none) {
        instruction.fetch_bound = wait.redirect.bound;
        instruction.fetch_source = wait.redirect.bound == Bound::btb ? none : wait.redirect.source;
    } else if (cycle == last_fetch) {
        instruction.fetch_bound = Bound::order;
    } else if (last_fetch == none || cycle == last_fetch + 1 ||
               (line_came_last && wait.first_request <= last_fetch + 1)) {
        instruction.fetch_bound = instruction.fetch_wait ? Bound::icache : Bound::width;
    } else if (known_since(queue_full_cycle, line_came_last ? last_fetch + 1 : cycle - 1) &&
               known_since(instructions.last_dispatch.cycle, last_fetch)) {
        instruction.fetch_bound = Bound::fetch_queue;
        instruction.fetch_source = instructions.last_dispatch.seq;
    }
}

void Frontend::fetched(const o3::DynInst &fetched, uint64_t cycle)
{
    note_btb_lookup();
    const StaticInst &code = *fetched.staticInst;
    Instruction &instruction = instructions.add(fetched.seqNum);
    instruction.pc = fetched.pcState().instAddr();
    instruction.fetch_cycle = cycle;
    instruction.unit = unit_of(code);
    instruction.control = control_of(code);
    instruction.mispredict = Squash::no;
    instruction.takes_lq = code.isLoad();
    instruction.takes_sq = code.isStore() || code.isAtomic();
    if (code.isMicroop() && fetched.pcState().microPC())
        instruction.micro_op = fetched.pcState().microPC();
    if (code.isControl()) {
        btb_hits.tripped();
        last_branch = fetched.seqNum;
    }
    bind(instruction);
    wait = {};
    last_fetch = cycle;
    queued++;
}

void Frontend::redirected(const Redirect &redirect)
{
    wait = {};
    wait.redirect = redirect;
    queued = 0;
    queue_full_cycle = none;
}

StallRow Frontend::starvation(uint64_t cycle)
{
    const Instruction *next = instructions.next_to_rename();
    const Redirect &redirect = next ? next->redirect : wait.redirect;
    StallRow row;
    row.seq = next ? next->seq : instructions.next_seq();
    row.pc = next ? next->pc : wait.pc;
    if (next ? next->fetch_wait > 0 : has_missed(cycle)) {
        row.reason = Stall::icache;
    } else if (redirect.bound == Bound::btb) {
        row.reason = Stall::redirect;
    } else if (redirect.bound != none) {
        row.reason = redirect.bound == Bound::serialize ? Stall::serialize : recovery_from(redirect.cause);
        row.seq = redirect.source;
        row.pc = redirect.source_pc;
    } else {
        bool explained = next ? next->fetch_bound != none : wait.pc != none || known_since(last_fetch, cycle);
        row.reason = explained ? Stall::bandwidth : Stall::frontend_unknown;
    }
    return row;
}

} // namespace gem5::microflow
