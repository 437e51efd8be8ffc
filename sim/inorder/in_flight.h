/* What the observer knows of an instruction in flight, and its form in a trace. */
#ifndef SIM_INORDER_IN_FLIGHT_H
#define SIM_INORDER_IN_FLIGHT_H

#include "sim/inorder/config.h"
#include "sim/isa/insn.h"
#include "sim/measure/core_trace.h"

/* The last-arriving input of a stage. */
struct stage_input {
    enum bound bound;
    uint64_t source;
};

/* A cycle is MT_NULL until it has come. */
struct in_flight {
    struct insn insn;
    uint32_t pc;
    uint32_t data_address; /* of a load or store that has left MEM */
    uint64_t seq;
    uint64_t fetch, dispatch, issue, writeback;
    uint64_t fetch_wait;
    uint64_t producers[2];
    struct stage_input fetch_input, issue_input;
    enum squash_cause mispredict;
    bool waited; /* for data memory */
};

static inline enum level data_level(const struct inorder_config *config)
{
    return config->data_memory == MEMORY_DRAM ? LEVEL_DRAM : LEVEL_L1D;
}

/* Fills all that is known; how it ends is the caller's to add. */
void in_flight_to_record(const struct in_flight *entry, const struct inorder_config *config,
                         struct insn_record *record);

#endif
