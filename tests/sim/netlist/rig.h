/* A small circuit under test: two input buses that the test drives, and outputs that it reads. */
#ifndef TESTS_SIM_NETLIST_RIG_H
#define TESTS_SIM_NETLIST_RIG_H

#include "sim/netlist/circuit.h"
#include "sim/netlist/logic.h"

struct rig {
    struct netlist *n;
    struct bus a, b;        /* 32 bits each, launched as by flip-flops */
    struct logic inputs[2]; /* their values from the next period on */
    struct circuit *circuit;
};

void rig_begin(struct rig *rig);
/* A register "out" captures the bus. */
void rig_capture(struct rig *rig, struct bus bus);
void rig_start(struct rig *rig, uint64_t period_ticks);
/* One period with these inputs, up to its closing edge. False on a violation. */
bool rig_apply(struct rig *rig, uint32_t a, uint32_t b);
void rig_end(struct rig *rig);

#endif
