// The words and rows that the listeners emit. They have the names of MFIR's columns, and the domain is made from them.
#ifndef MICROFLOW_ROWS_HH
#define MICROFLOW_ROWS_HH

#include <cstdint>

namespace gem5::microflow
{

// No value: a null in MFIR.
constexpr uint64_t none = UINT64_MAX;

// clang-format off
// X(constant, word)
#define MICROFLOW_UNITS(X) \
    X(alu, "alu") X(mul, "mul") X(div, "div") X(fp_add, "fp-add") X(fp_mul, "fp-mul") X(fp_fused, "fp-fused") \
    X(fp_move, "fp-move") X(fp_div, "fp-div") X(fp_sqrt, "fp-sqrt") X(load, "load") X(store, "store") \
    X(atomic, "atomic") X(system, "system") X(vector_alu, "vector-alu") X(vector_mul, "vector-mul") \
    X(vector_crypto, "vector-crypto")
#define MICROFLOW_CONTROLS(X) \
    X(no, "none") X(conditional, "conditional") X(jump, "jump") X(call, "call") X(indirect_jump, "indirect-jump") \
    X(indirect_call, "indirect-call") X(ret, "return")
#define MICROFLOW_DESTINATIONS(X) X(no, "none") X(integer, "int") X(fp, "fp")
#define MICROFLOW_SQUASHES(X) \
    X(no, "none") X(conditional, "conditional") X(indirect, "indirect") X(ret, "return") X(btb, "btb") \
    X(memory_order, "memory-order") X(unknown, "unknown")
#define MICROFLOW_BREAKS(X) X(no, "none") X(line, "line") X(taken, "taken") X(btb, "btb")
#define MICROFLOW_BOUNDS(X) \
    X(pipeline, "pipeline") X(order, "order") X(width, "width") X(mispredict, "mispredict") \
    X(memory_order, "memory-order") X(icache, "icache") X(btb, "btb") X(fetch_queue, "fetch-queue") X(rob, "rob") \
    X(iq, "iq") X(lq, "lq") X(sq, "sq") X(registers, "registers") X(serialize, "serialize") X(operand, "register") \
    X(store_forward, "store-forward")
#define MICROFLOW_LEVELS(X) \
    X(l1i, "l1i") X(l1d, "l1d") X(l2, "l2") X(llc, "llc") X(dram, "dram") X(store_forward, "store-forward")
#define MICROFLOW_ACCESSES(X) \
    X(load, "load") X(store, "store") X(fetch, "fetch") X(prefetch, "prefetch") X(writeback, "writeback")
#define MICROFLOW_STALLS(X) \
    X(recovery_conditional, "bad-speculation/recovery/conditional") \
    X(recovery_indirect, "bad-speculation/recovery/indirect") X(recovery_return, "bad-speculation/recovery/return") \
    X(recovery_btb, "bad-speculation/recovery/btb") X(recovery_memory_order, "bad-speculation/recovery/memory-order") \
    X(recovery_unknown, "bad-speculation/recovery/unknown") X(icache, "frontend/latency/icache") \
    X(redirect, "frontend/latency/redirect") X(bandwidth, "frontend/bandwidth") \
    X(frontend_unknown, "frontend/unknown") X(l1d, "backend/memory/l1d") X(l2, "backend/memory/l2") \
    X(llc, "backend/memory/llc") X(dram, "backend/memory/dram") X(store, "backend/memory/store") \
    X(rob, "backend/core/rob") X(iq, "backend/core/iq") X(registers, "backend/core/registers") \
    X(serialize, "backend/core/serialize") X(backend_unknown, "backend/unknown")

// X(scope of the constants, type in the domain, words)
#define MICROFLOW_VOCABULARIES(X) \
    X(Unit, unit, MICROFLOW_UNITS) X(Control, control, MICROFLOW_CONTROLS) \
    X(Destination, destination, MICROFLOW_DESTINATIONS) X(Squash, squash, MICROFLOW_SQUASHES) \
    X(Break, fetch_break, MICROFLOW_BREAKS) X(Bound, bound, MICROFLOW_BOUNDS) X(Level, level, MICROFLOW_LEVELS) \
    X(Access, access, MICROFLOW_ACCESSES) X(Stall, stall, MICROFLOW_STALLS)

// X(column, type in the domain)
// An instruction that never leaves the front end has only the first columns.
#define MICROFLOW_FETCHED_COLUMNS(X) \
    X(seq, integer) X(pc, address) X(edge, integer) X(micro_op, integer) X(control, control) X(fetch_cycle, cycle) \
    X(decode_cycle, cycle) X(rename_cycle, cycle) X(squash_cause, squash) X(squash_source, flow)
#define MICROFLOW_INSTRUCTION_COLUMNS(X) \
    MICROFLOW_FETCHED_COLUMNS(X) X(unit, unit) X(destination, destination) X(mispredict, squash) \
    X(dispatch_cycle, cycle) X(ready_cycle, cycle) X(issue_cycle, cycle) X(writeback_cycle, cycle) \
    X(fetch_break, fetch_break) X(fetch_bound, bound) X(fetch_source, flow) X(fetch_wait, integer) \
    X(dispatch_bound, bound) X(dispatch_source, flow) X(issue_bound, bound) X(issue_source, flow) \
    X(commit_bound, bound) X(producer1, flow) X(producer2, flow) X(producer3, flow) X(producer4, flow) \
    X(store_producer, flow) X(store_awaited, flow) X(level, level) X(request, flow) X(miss_owner, flow) \
    X(mshr_wait, integer) X(line_user, flow) X(early_request, flow) X(data_address, address) X(data_bytes, integer)
#define MICROFLOW_STALL_COLUMNS(X) X(seq, flow) X(pc, address) X(cycles, integer) X(slots, integer) X(reason, stall)
#define MICROFLOW_FLUSH_COLUMNS(X) X(seq, flow) X(pc, address) X(cause, squash) X(first_seq, flow) X(last_seq, flow)
#define MICROFLOW_DRAIN_COLUMNS(X) \
    X(seq, flow) X(send_cycle, cycle) X(done_cycle, cycle) X(level, level) X(request, flow) X(miss_owner, flow) \
    X(mshr_wait, integer)
#define MICROFLOW_REQUEST_COLUMNS(X) \
    X(serial, integer) X(parent, flow) X(seq, flow) X(pc, address) X(kind, access) X(cache, level) \
    X(address, address) X(level, level) X(start_cycle, cycle) X(acquire_cycle, cycle) X(end_cycle, cycle) \
    X(blocker, flow) X(child, flow) X(evictor, flow) X(evictor_pc, address) X(evictor_kind, access)
#define MICROFLOW_REPLACEMENT_COLUMNS(X) \
    X(evictor, flow) X(cache, level) X(address, address) X(victim, flow) X(dirty, integer) X(unused_prefetch, integer)

#define MICROFLOW_CONSTANT(constant, word) constant,
#define MICROFLOW_SCOPE(scope, type, words) struct scope { enum : uint64_t { words(MICROFLOW_CONSTANT) count }; };
MICROFLOW_VOCABULARIES(MICROFLOW_SCOPE)

#define MICROFLOW_MEMBER(column, type) uint64_t column = none;
struct InstructionRow { MICROFLOW_INSTRUCTION_COLUMNS(MICROFLOW_MEMBER) };
struct StallRow { MICROFLOW_STALL_COLUMNS(MICROFLOW_MEMBER) };
struct FlushRow { MICROFLOW_FLUSH_COLUMNS(MICROFLOW_MEMBER) };
struct DrainRow { MICROFLOW_DRAIN_COLUMNS(MICROFLOW_MEMBER) };
struct RequestRow { MICROFLOW_REQUEST_COLUMNS(MICROFLOW_MEMBER) };
struct ReplacementRow { MICROFLOW_REPLACEMENT_COLUMNS(MICROFLOW_MEMBER) };

#define MICROFLOW_WORD(constant, word) word,
constexpr const char *level_names[] = {MICROFLOW_LEVELS(MICROFLOW_WORD)};
// clang-format on

// The levels before DRAM are caches.
constexpr uint64_t cache_levels = Level::dram;

// Whether a cycle is known, and is `since` or later.
constexpr bool known_since(uint64_t cycle, uint64_t since)
{
    return cycle != none && cycle >= since;
}

} // namespace gem5::microflow

#endif
