/* The return-address stack: a ring, so that deep calls overwrite the oldest entries. */
#ifndef SIM_BRANCH_RETURN_STACK_H
#define SIM_BRANCH_RETURN_STACK_H

#include "sim/machine/machine.h"

enum { RETURN_STACK_LENGTHS = 1024 };

struct call_site {
    uint64_t pc;     /* 0 in an entry that was never written */
    unsigned length; /* 0 when it has to be learnt */
};

struct return_stack {
    struct call_site *sites;
    uint32_t size, top;
    enum ras_repair repair;
    uint8_t lengths[RETURN_STACK_LENGTHS];
};

/* What one call or return found: the site that it overwrote, or that it popped. */
struct return_record {
    struct call_site site;
    uint32_t top;
};

void return_stack_init(struct return_stack *stack, uint32_t size, enum ras_repair repair);
void return_stack_free(struct return_stack *stack);
void return_stack_push(struct return_stack *stack, struct return_record *record, struct call_site site);
/* The return address, or 0. */
uint64_t return_stack_pop(struct return_stack *stack, struct return_record *record);
/* Takes back a push or a pop as far as the repair mode can. The youngest goes first. */
void return_stack_undo(struct return_stack *stack, const struct return_record *record, bool pushed);
/* Learns the length of the popped call from where the return really went. */
void return_stack_learn(struct return_stack *stack, const struct return_record *record, uint64_t target);

#endif
