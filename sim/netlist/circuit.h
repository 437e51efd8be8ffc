/* Event-driven simulation of a netlist, with transport delays and the values 0, 1 and unknown. */
#ifndef SIM_NETLIST_CIRCUIT_H
#define SIM_NETLIST_CIRCUIT_H

#include "sim/netlist/netlist.h"

/* A bus's value. An unknown bit is 0 in `value`. */
struct logic {
    uint32_t value, unknown;
};

/* What a storage or boundary cell does. Either function may be null; outputs are then unknown. */
struct cell_behavior {
    struct logic (*output)(void *self, size_t pin, struct logic address);
    void (*edge)(void *self, const struct logic *pins);
};

struct circuit_work {
    uint64_t events, evaluations, wire_changes, max_queue_depth;
};

struct violations {
    uint64_t setup, hold, pulse_width;
    char first[3 * NAME_LIMIT];
};

/* The netlist must outlive it, and every cell needs a contract. Every net and flip-flop starts unknown. */
struct circuit *circuit_create(const struct netlist *n, uint64_t period_ticks);
void circuit_destroy(struct circuit *c);
void circuit_attach(struct circuit *c, size_t cell, const struct cell_behavior *behavior, void *self);

/* One clock period: the cells launch their outputs, and the gates switch until all is still. Then every capture is
 * checked against the edges on either side. Returns false on a violation, after which the values mean nothing. */
bool circuit_settle(struct circuit *c);
/* The edge at the end of the period. */
void circuit_capture(struct circuit *c);

struct logic circuit_read(const struct circuit *c, const struct bus *bus);
/* Since the circuit was created, or since the caller last zeroed it. */
struct circuit_work *circuit_work(struct circuit *c);
/* Those of the last period. */
const struct violations *circuit_violations(const struct circuit *c);

#endif
