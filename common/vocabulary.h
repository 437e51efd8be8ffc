/* The words in which simulators describe, and analyses read, what happened. A domain file lists the words that its
 * events use, and the compiler matches them by name. MFIR stores these numbers, so a list only grows at its end.
 * Each list is a table, X(constant, name), with a further column for whatever else is true of a word. */
#ifndef COMMON_VOCABULARY_H
#define COMMON_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
enum unit_trait {
    IS_LOAD = 1,
    IS_STORE = 2,     /* from the store queue, after its commit; an atomic writes as it executes */
    IS_SERIALIZING = 4, /* it runs alone, once all that is older has committed */
    IS_DIVISION = 8,  /* or a square root */
};

/* What an instruction needs to execute: X(constant, name, traits). */
#define UNIT_WORDS(X) \
    X(UNIT_ALU,        "alu",        0) \
    X(UNIT_MUL,        "mul",        0) \
    X(UNIT_DIV,        "div",        IS_DIVISION) \
    X(UNIT_FP_ADD,     "fp-add",     0) \
    X(UNIT_FP_MUL,     "fp-mul",     0) \
    X(UNIT_FP_FUSED,   "fp-fused",   0) \
    X(UNIT_FP_MOVE,    "fp-move",    0) \
    X(UNIT_FP_DIV,     "fp-div",     IS_DIVISION) \
    X(UNIT_FP_SQRT,    "fp-sqrt",    IS_DIVISION) \
    X(UNIT_LOAD,       "load",       IS_LOAD) \
    X(UNIT_STORE,      "store",      IS_STORE) \
    X(UNIT_ATOMIC,     "atomic",     IS_LOAD | IS_SERIALIZING) \
    X(UNIT_SYSTEM,     "system",     IS_SERIALIZING) \
    X(UNIT_LOAD_STORE, "load-store", IS_LOAD | IS_STORE) \
    X(UNIT_SHORT_DIV,      "short-div",      IS_DIVISION) /* this and the rest are only for x86's micro-ops */ \
    X(UNIT_BIT_SCAN,       "bit-scan",       0) \
    X(UNIT_VECTOR_ALU,     "vector-alu",     0) \
    X(UNIT_VECTOR_MUL,     "vector-mul",     0) \
    X(UNIT_VECTOR_SHUFFLE, "vector-shuffle", 0) \
    X(UNIT_VECTOR_CROSS,   "vector-cross",   0) \
    X(UNIT_VECTOR_CRYPTO,  "vector-crypto",  0)

enum control_trait {
    IS_CALL = 1,
    IS_INDIRECT = 2,
    FALLS_THROUGH = 4, /* the next instruction can follow it: at once, or after a return */
};

/* X(constant, name, traits, the cause of a squash when it is mispredicted) */
#define CONTROL_WORDS(X) \
    X(CONTROL_NONE,          "none",          FALLS_THROUGH,                         SQUASH_UNKNOWN) \
    X(CONTROL_CONDITIONAL,   "conditional",   FALLS_THROUGH,                         SQUASH_CONDITIONAL) \
    X(CONTROL_JUMP,          "jump",          0,                                     SQUASH_BTB) \
    X(CONTROL_CALL,          "call",          IS_CALL | FALLS_THROUGH,               SQUASH_BTB) \
    X(CONTROL_INDIRECT_JUMP, "indirect-jump", IS_INDIRECT,                           SQUASH_INDIRECT) \
    X(CONTROL_INDIRECT_CALL, "indirect-call", IS_INDIRECT | IS_CALL | FALLS_THROUGH, SQUASH_INDIRECT) \
    X(CONTROL_RETURN,        "return",        IS_INDIRECT,                           SQUASH_RETURN)

/* The register file in which an instruction takes an entry. */
#define DESTINATION_WORDS(X) X(DESTINATION_NONE, "none") X(DESTINATION_INT, "int") X(DESTINATION_FP, "fp")

/* UNKNOWN: the source does not say, or the run ended first. */
#define SQUASH_WORDS(X) \
    X(SQUASH_NONE, "none") X(SQUASH_CONDITIONAL, "conditional") X(SQUASH_INDIRECT, "indirect") \
    X(SQUASH_RETURN, "return") X(SQUASH_BTB, "btb") X(SQUASH_MEMORY_ORDER, "memory-order") \
    X(SQUASH_UNKNOWN, "unknown")

/* Why an instruction cannot share a fetch cycle with the one before it, whatever the width. BTB: decode found the jump. */
#define BREAK_WORDS(X) X(BREAK_NONE, "none") X(BREAK_LINE, "line") X(BREAK_TAKEN, "taken") X(BREAK_BTB, "btb")

/* The last-arriving input of a stage. "Previous" is the retired instruction before this one; "source" is the
 * instruction in the stage's source column. */
#define BOUND_WORDS(X) \
    X(BOUND_PIPELINE, "pipeline")         /* this instruction's earlier stage, at the minimum distance */ \
    X(BOUND_ORDER, "order")               /* the previous instruction's same stage, in the same cycle */ \
    X(BOUND_WIDTH, "width")               /* the same, a cycle later: the group was full or had ended */ \
    X(BOUND_MISPREDICT, "mispredict")     /* fetch: the issue of the source, a mispredicted branch */ \
    X(BOUND_MEMORY_ORDER, "memory-order") /* fetch: the squash that the source, a store, raised; issue: the writeback \
                                             of the source, a store that this load was told to wait for */ \
    X(BOUND_ICACHE, "icache")             /* fetch: the previous fetch, then a wait for the line */ \
    X(BOUND_BTB, "btb")                   /* fetch: the previous fetch, then a redirect from decode */ \
    X(BOUND_THROTTLE, "throttle")         /* fetch: the issue of the source, a low-confidence branch */ \
    X(BOUND_FETCH_QUEUE, "fetch-queue")   /* fetch: the dispatch of the source, which freed the entry */ \
    X(BOUND_ROB, "rob")                   /* dispatch: the commit of the source */ \
    X(BOUND_IQ, "iq")                     /* dispatch: the issue of the source */ \
    X(BOUND_LQ, "lq")                     /* dispatch: the commit of the source */ \
    X(BOUND_SQ, "sq")                     /* dispatch: the drain of the source, a committed store */ \
    X(BOUND_REGISTERS, "registers")       /* dispatch: the commit of the source */ \
    X(BOUND_SERIALIZE, "serialize")       /* fetch, issue: the commit of the source */ \
    X(BOUND_REGISTER, "register")         /* issue: the writeback of the source, which produced an operand */ \
    X(BOUND_STORE_FORWARD, "store-forward") /* issue: the drain of the source, a store that holds part of the data or \
                                               that an atomic follows */

/* What served a memory access, and the caches and devices themselves. */
#define LEVEL_WORDS(X) \
    X(LEVEL_L1I, "l1i") X(LEVEL_L1D, "l1d") X(LEVEL_L2, "l2") X(LEVEL_LLC, "llc") X(LEVEL_DRAM, "dram") \
    X(LEVEL_FORWARD, "store-forward")

#define ACCESS_WORDS(X) \
    X(ACCESS_LOAD, "load") X(ACCESS_STORE, "store") X(ACCESS_FETCH, "fetch") X(ACCESS_PREFETCH, "prefetch") \
    X(ACCESS_WRITEBACK, "writeback") X(ACCESS_PAGE_WALK, "page-walk")

/* Why a cache lacked a line. COLD: the line had never been in it. COLD_START: the same, but the program may have used
 * the line while it was fast-forwarded without warming. CAPACITY: a fully associative LRU cache of the same size would
 * have missed too. CONFLICT: it would not. */
#define MISS_WORDS(X) \
    X(MISS_COLD, "cold") X(MISS_COLD_START, "cold-start") X(MISS_CAPACITY, "capacity") X(MISS_CONFLICT, "conflict")

/* Where a block of memory came from. MALLOC stands for all its family, and so for C++'s operator new. */
#define ALLOCATOR_WORDS(X) X(ALLOCATOR_MALLOC, "malloc") X(ALLOCATOR_MMAP, "mmap") X(ALLOCATOR_SBRK, "sbrk")

#define ROW_WORDS(X) X(ROW_HIT, "hit") X(ROW_CLOSED, "closed") X(ROW_CONFLICT, "conflict")

/* Why a dispatch slot stayed empty: a leaf of the top-down tree.
 * X(constant, name, its branch at the top of the tree, the squash that it recovers from) */
#define STALL_WORDS(X) \
    X(STALL_RECOVERY_CONDITIONAL, "bad-speculation/recovery/conditional", TOPDOWN_BAD_SPECULATION, SQUASH_CONDITIONAL) \
    X(STALL_RECOVERY_INDIRECT, "bad-speculation/recovery/indirect", TOPDOWN_BAD_SPECULATION, SQUASH_INDIRECT) \
    X(STALL_RECOVERY_RETURN, "bad-speculation/recovery/return", TOPDOWN_BAD_SPECULATION, SQUASH_RETURN) \
    X(STALL_RECOVERY_BTB, "bad-speculation/recovery/btb", TOPDOWN_BAD_SPECULATION, SQUASH_BTB) \
    X(STALL_RECOVERY_MEMORY_ORDER, "bad-speculation/recovery/memory-order", TOPDOWN_BAD_SPECULATION, SQUASH_MEMORY_ORDER) \
    X(STALL_RECOVERY_UNKNOWN, "bad-speculation/recovery/unknown", TOPDOWN_BAD_SPECULATION, SQUASH_UNKNOWN) \
    X(STALL_ICACHE, "frontend/latency/icache", TOPDOWN_FRONTEND, SQUASH_NONE) \
    X(STALL_REDIRECT, "frontend/latency/redirect", TOPDOWN_FRONTEND, SQUASH_NONE) \
    X(STALL_BANDWIDTH, "frontend/bandwidth", TOPDOWN_FRONTEND, SQUASH_NONE) \
    X(STALL_FRONTEND_UNKNOWN, "frontend/unknown", TOPDOWN_FRONTEND, SQUASH_NONE) \
    X(STALL_L1D, "backend/memory/l1d", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_L2, "backend/memory/l2", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_LLC, "backend/memory/llc", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_DRAM, "backend/memory/dram", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_STORE, "backend/memory/store", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_ROB, "backend/core/rob", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_IQ, "backend/core/iq", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_REGISTERS, "backend/core/registers", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_SERIALIZE, "backend/core/serialize", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_BACKEND_UNKNOWN, "backend/unknown", TOPDOWN_BACKEND, SQUASH_NONE) \
    X(STALL_FETCH_TRANSLATION, "frontend/latency/translation", TOPDOWN_FRONTEND, SQUASH_NONE) \
    X(STALL_TRANSLATION, "backend/memory/translation", TOPDOWN_BACKEND, SQUASH_NONE)

#define TOPDOWN_WORDS(X) \
    X(TOPDOWN_RETIRING, "retiring") X(TOPDOWN_BAD_SPECULATION, "bad-speculation") X(TOPDOWN_FRONTEND, "frontend") \
    X(TOPDOWN_BACKEND, "backend")

#define EDGE_WORDS(X) \
    X(EDGE_FLOW, "flow") X(EDGE_SPAWN, "spawn") X(EDGE_REGISTER, "register") X(EDGE_MEMORY, "memory") \
    X(EDGE_RESOURCE, "resource") X(EDGE_ORDER, "order") X(EDGE_SQUASH, "squash") X(EDGE_EVICT, "evict") \
    X(EDGE_ATTRIBUTION, "attribution")

#define WORD_CONSTANT(constant, ...) constant,
#define WORD_NAME(constant, name, ...) name,
enum unit { UNIT_WORDS(WORD_CONSTANT) UNIT_COUNT };
enum control { CONTROL_WORDS(WORD_CONSTANT) CONTROL_COUNT };
enum destination { DESTINATION_WORDS(WORD_CONSTANT) DESTINATION_COUNT };
enum squash_cause { SQUASH_WORDS(WORD_CONSTANT) SQUASH_COUNT };
enum fetch_break { BREAK_WORDS(WORD_CONSTANT) BREAK_COUNT };
enum bound { BOUND_WORDS(WORD_CONSTANT) BOUND_COUNT };
enum level { LEVEL_WORDS(WORD_CONSTANT) LEVEL_COUNT };
enum access_kind { ACCESS_WORDS(WORD_CONSTANT) ACCESS_COUNT };
enum miss_class { MISS_WORDS(WORD_CONSTANT) MISS_COUNT };
enum allocator { ALLOCATOR_WORDS(WORD_CONSTANT) ALLOCATOR_COUNT };
enum row_state { ROW_WORDS(WORD_CONSTANT) ROW_COUNT };
enum stall { STALL_WORDS(WORD_CONSTANT) STALL_COUNT };
enum topdown { TOPDOWN_WORDS(WORD_CONSTANT) TOPDOWN_COUNT };
enum edge_kind { EDGE_WORDS(WORD_CONSTANT) EDGE_COUNT };
/* clang-format on */

struct vocabulary {
    const char *const *names;
    size_t count;
};

extern const struct vocabulary unit_words, control_words, destination_words, squash_words, break_words, bound_words,
    level_words, access_words, row_words, stall_words, topdown_words, edge_words, miss_words, allocator_words;

/* Null for a number that is not a word. */
const char *vocabulary_name(const struct vocabulary *vocabulary, int64_t word);
/* -1 for a name that is not a word. */
int vocabulary_find(const struct vocabulary *vocabulary, const char *name);

/* The words of a table that have a trait, as a constant with a bit for each. A test is then one shift, which the core
 * needs several times for each instruction. A stored null is in no set. */
#define WORD_TRAITS(constant, name, traits, ...) | (uint64_t)(((traits)&wanted) != 0) << (constant)

__attribute__((always_inline)) static inline uint64_t units_with(unsigned wanted)
{
    return 0 UNIT_WORDS(WORD_TRAITS);
}

__attribute__((always_inline)) static inline uint64_t controls_with(unsigned wanted)
{
    return 0 CONTROL_WORDS(WORD_TRAITS);
}

static inline bool unit_is_among(int64_t unit, uint64_t set)
{
    return set >> (unit & 63) & 1;
}

static inline bool unit_loads(int64_t unit)
{
    return unit_is_among(unit, units_with(IS_LOAD));
}

static inline bool unit_stores(int64_t unit)
{
    return unit_is_among(unit, units_with(IS_STORE));
}

static inline bool unit_accesses_memory(int64_t unit)
{
    return unit_is_among(unit, units_with(IS_LOAD | IS_STORE));
}

static inline bool unit_divides(int64_t unit)
{
    return unit_is_among(unit, units_with(IS_DIVISION));
}

static inline bool control_has(int64_t control, enum control_trait trait)
{
    return controls_with(trait) >> (control & 63) & 1;
}

static inline bool control_is_call(int64_t control)
{
    return control_has(control, IS_CALL);
}

/* SQUASH_UNKNOWN for what is not a branch, or is null. */
enum squash_cause control_squash_cause(int64_t control);
/* TOPDOWN_BACKEND for a null. */
enum topdown stall_topdown(enum stall stall);
/* `cause` is not SQUASH_NONE. */
enum stall stall_of_recovery(enum squash_cause cause);

#endif
