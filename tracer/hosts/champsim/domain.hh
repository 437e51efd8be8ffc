// The events that the watchers emit. Each enum follows a list of words of the domain, and each row an event's
// parameters. The columns are those of Microflow's own core, so compiler/mfir/schema.h gives their meanings.
#ifndef MICROFLOW_CHAMPSIM_DOMAIN_HH
#define MICROFLOW_CHAMPSIM_DOMAIN_HH

#include <microtracer.h>

namespace microflow
{
using Cycle = uint64_t; // of the core's clock
using Flow = uint64_t;  // an instruction's is ChampSim's instr_id
constexpr uint64_t none = MT_NULL;

// clang-format off
enum class Unit : uint64_t { alu, load, store, load_store };
enum class Control : uint64_t { plain, conditional, jump, call, indirect_jump, indirect_call, function_return };
enum class Squash : uint64_t { no, conditional, indirect, function_return, btb, unknown };
enum class Break : uint64_t { no, line, taken };
enum class Bound : uint64_t {
    pipeline, order, width, mispredict, memory_order, btb, fetch_queue, rob, iq, lq, sq, registers, operand,
    unknown = none };
enum class Level : uint64_t { l1i, l1d, l2, llc, dram, forward, unknown = none };
enum class Access : uint64_t { load, store, fetch, prefetch, writeback, page_walk, unknown = none };
enum class MissClass : uint64_t { cold, capacity, conflict, unknown = none };
enum class RowState : uint64_t { hit, closed, conflict, unknown = none };
enum class Stall : uint64_t {
    recovery_conditional, recovery_indirect, recovery_return, recovery_btb,
    icache, fetch_translation, redirect, bandwidth, frontend_unknown,
    l1d, l2, llc, dram, store, translation, rob, iq, registers, backend_unknown };

constexpr const char *level_names[] = {"l1i", "l1d", "l2", "llc"};

#define MICROFLOW_INSTRUCTION_PARAMETERS                                                                              \
    R"("serial:integer", "pc:address", "unit:unit", "control:control", "mispredict:squash", "fetch_break:break",)"    \
    R"("fetch_cycle:cycle", "decode_cycle:cycle", "dispatch_cycle:cycle", "ready_cycle:cycle", "issue_cycle:cycle",)" \
    R"("writeback_cycle:cycle", "fetch_bound:bound", "dispatch_bound:bound", "issue_bound:bound",)"                   \
    R"("commit_bound:bound", "fetch_source:flow", "dispatch_source:flow", "issue_source:flow", "producer1:flow",)"    \
    R"("producer2:flow", "producer3:flow", "producer4:flow", "store_producer:flow", "data_address:address",)"         \
    R"("level:level", "request:flow", "miss_owner:flow", "mshr_wait:integer", "queue_wait:integer",)"                 \
    R"("translation_wait:integer", "fetch_wait:integer", "fetch_translation_wait:integer", "edge:integer")"

#define MICROFLOW_RESOURCE_EVENTS(kind)                                                         \
    R"({"name": ")" kind R"(.alloc", "write": false, "parameters": ["it:handle", "tenant:flow"]},)" \
    R"({"name": ")" kind R"(.join", "write": false, "parameters": ["it:handle", "tenant:flow"]},)"  \
    R"({"name": ")" kind R"(.release", "write": false, "parameters": ["it:handle"]},)"

#define MICROFLOW_RESOURCE_RULES(kind)                                                                            \
    R"(")" kind R"(.alloc": [{"op": "alloc_shared", "kind": ")" kind R"(", "handle": "it", "tenant": "tenant"}],)" \
    R"(")" kind R"(.join": [{"op": "join_shared", "kind": ")" kind R"(", "handle": "it", "tenant": "tenant"}],)"   \
    R"(")" kind R"(.release": [{"op": "release_shared", "kind": ")" kind R"(", "handle": "it"}],)"

#define MICROFLOW_RESOURCES(X) \
    X("l1i.mshr") X("l1d.mshr") X("l2.mshr") X("llc.mshr") X("l1i.line") X("l1d.line") X("l2.line") X("llc.line")

constexpr const char *domain_text = R"({
  "version": 1,
  "name": "champsim",
  "flows": ["instruction", "request"],
  "resources": ["l1i.mshr", "l1d.mshr", "l2.mshr", "llc.mshr", "l1i.line", "l1d.line", "l2.line", "llc.line"],
  "words": {
    "unit": ["alu", "load", "store", "load-store"],
    "control": ["none", "conditional", "jump", "call", "indirect-jump", "indirect-call", "return"],
    "squash": ["none", "conditional", "indirect", "return", "btb", "unknown"],
    "break": ["none", "line", "taken"],
    "bound": ["pipeline", "order", "width", "mispredict", "memory-order", "btb", "fetch-queue", "rob", "iq", "lq",
              "sq", "registers", "register"],
    "level": ["l1i", "l1d", "l2", "llc", "dram", "store-forward"],
    "access": ["load", "store", "fetch", "prefetch", "writeback", "page-walk"],
    "miss": ["cold", "capacity", "conflict"],
    "row": ["hit", "closed", "conflict"],
    "stall": [
      "bad-speculation/recovery/conditional", "bad-speculation/recovery/indirect", "bad-speculation/recovery/return",
      "bad-speculation/recovery/btb", "frontend/latency/icache", "frontend/latency/translation",
      "frontend/latency/redirect", "frontend/bandwidth", "frontend/unknown", "backend/memory/l1d", "backend/memory/l2",
      "backend/memory/llc", "backend/memory/dram", "backend/memory/store", "backend/memory/translation",
      "backend/core/rob", "backend/core/iq", "backend/core/registers", "backend/unknown"]
  },
  "events": [)" MICROFLOW_RESOURCES(MICROFLOW_RESOURCE_EVENTS) R"(
    {"name": "retire", "role": "retire", "columns": {"serial": null},
     "parameters": [)" MICROFLOW_INSTRUCTION_PARAMETERS R"(]},
    {"name": "unfinished", "role": "squash", "columns": {"serial": null},
     "parameters": [)" MICROFLOW_INSTRUCTION_PARAMETERS R"(, "squash_cause:squash"]},
    {"name": "stall", "role": "stall",
     "parameters": ["seq:flow", "pc:address", "cycles:integer", "slots:integer", "reason:stall"]},
    {"name": "drain", "role": "drain",
     "parameters": ["seq:flow", "send_cycle:cycle", "done_cycle:cycle", "level:level", "request:flow",
                    "miss_owner:flow", "mshr_wait:integer", "translation_wait:integer"]},
    {"name": "request", "role": "request", "columns": {"serial": null},
     "parameters": ["serial:integer", "parent:flow", "seq:flow", "pc:address", "kind:access", "cache:level",
                    "address:address", "level:level", "start_cycle:cycle", "acquire_cycle:cycle",
                    "service_cycle:cycle", "end_cycle:cycle", "child:flow", "blocker:flow", "evictor:flow",
                    "evictor_pc:address", "evictor_kind:access", "miss_class:miss", "bank:integer", "row_state:row"]},
    {"name": "replacement", "role": "replacement",
     "parameters": ["evictor:flow", "cache:level", "address:address", "victim:flow", "dirty:integer",
                    "unused_prefetch:integer"]}
  ],
  "rules": {)" MICROFLOW_RESOURCES(MICROFLOW_RESOURCE_RULES) R"(
    "retire": [{"op": "alloc", "kind": "instruction", "serial": "serial"}],
    "unfinished": [{"op": "alloc", "kind": "instruction", "serial": "serial"}],
    "stall": [{"op": "lookup", "flow": "seq"}],
    "drain": [{"op": "lookup", "flow": "seq"}],
    "request": [{"op": "spawn", "kind": "request", "serial": "serial", "parent": "parent"}],
    "replacement": [{"op": "lookup", "flow": "evictor"}]
  }
})";
// clang-format on

struct InstructionRow {
    Flow seq = none;
    uint64_t pc = none;
    Unit unit = Unit::alu;
    Control control = Control::plain;
    Squash mispredict = Squash::no;
    Break fetch_break = Break::no;
    Cycle fetch = none, decode = none, dispatch = none, ready = none, issue = none, writeback = none;
    Bound fetch_bound = Bound::unknown, dispatch_bound = Bound::unknown;
    Bound issue_bound = Bound::unknown, commit_bound = Bound::unknown;
    Flow fetch_source = none, dispatch_source = none, issue_source = none;
    Flow producers[4] = {none, none, none, none};
    Flow store_producer = none;
    uint64_t data_address = none;
    Level level = Level::unknown;
    Flow request = none, miss_owner = none;
    uint64_t mshr_wait = none, queue_wait = none, translation_wait = none;
    uint64_t fetch_wait = 0, fetch_translation_wait = 0;
    uint64_t edge = 0;
    Squash squash_cause = Squash::unknown; // only if the run ends first
};

struct StallRow {
    Flow seq;
    uint64_t pc, cycles, slots;
    Stall reason;
};

struct DrainRow {
    Flow seq;
    Cycle send, done;
    Level level;
    Flow request, miss_owner;
    uint64_t mshr_wait, translation_wait;
};

struct RequestRow {
    uint64_t serial = none;
    Flow parent = none, seq = none;
    uint64_t pc = none;
    Access kind = Access::unknown;
    Level cache = Level::unknown;
    uint64_t address = none;
    Level level = Level::unknown;
    Cycle start = none, acquire = none, service = none, end = none;
    Flow child = none, blocker = none, evictor = none;
    uint64_t evictor_pc = none;
    Access evictor_kind = Access::unknown;
    MissClass miss_class = MissClass::unknown;
    uint64_t bank = none;
    RowState row_state = RowState::unknown;
};

struct ReplacementRow {
    Flow evictor;
    Level cache;
    uint64_t address;
    Flow victim;
    uint64_t dirty, unused_prefetch;
};
} // namespace microflow

#endif
