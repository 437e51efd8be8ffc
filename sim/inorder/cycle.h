/* A cycle as the run loop knows it: the core's report, and what the memories made of it. */
#ifndef SIM_INORDER_CYCLE_H
#define SIM_INORDER_CYCLE_H

#include "sim/inorder/model.h"
#include <jansson.h>

struct cycle {
    uint64_t number;
    struct cycle_report report;
    bool fetch_wait, data_wait;     /* a request is valid and not ready */
    uint32_t fetch_word, data_word; /* the responses to those that are ready */
    struct port_pins store;         /* of the attempt that retires; write_mask is 0 without one */
    bool refused;                   /* the attempt is beyond the budget of instructions, so the run ends without it */
};

static inline unsigned store_bytes(const struct port_pins *store)
{
    return (unsigned)__builtin_popcount(store->write_mask);
}

static inline uint32_t store_value(const struct port_pins *store)
{
    return store->write_mask ? (uint32_t)(store->write_data >> 8 * (store->address % 4) & byte_mask(store_bytes(store)))
                             : 0;
}

/* An entry of --trace-cycles. It leaves out all that is inactive, so two cores that agree give equal entries. */
json_t *cycle_to_json(const struct cycle *cycle);

#endif
