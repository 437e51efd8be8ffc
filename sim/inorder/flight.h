/* What the observer knows of an instruction in flight, and its form in a trace. */
#ifndef SIM_INORDER_FLIGHT_H
#define SIM_INORDER_FLIGHT_H

#include "sim/inorder/config.h"
#include "sim/isa/insn.h"
#include "sim/measure/core_trace.h"

/* The last-arriving input of a stage. */
struct flight_input {
    enum bound bound;
    uint64_t source;
};

/* A cycle is MT_NULL until it has come. */
struct flight {
    struct insn insn;
    uint32_t pc;
    uint64_t seq;
    uint64_t fetch, dispatch, issue, writeback;
    uint64_t fetch_wait;
    uint64_t producers[2];
    struct flight_input fetch_input, issue_input;
    enum squash_cause mispredict;
    bool waited; /* for data memory */
};

static inline enum level data_level(const struct inorder_config *config)
{
    return config->data_memory == MEMORY_DRAM ? LEVEL_DRAM : LEVEL_L1D;
}

/* Fills all that the flight knows; how it ends is the caller's to add. */
void flight_to_record(const struct flight *flight, const struct inorder_config *config, struct insn_record *record);
/* Why the instructions behind this branch or jump are dropped. */
enum squash_cause flight_squash_cause(const struct flight *flight);

#endif
