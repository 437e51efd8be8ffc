/* The in-order cores: one run loop for both fidelities. The source must be the oracle, with a bare-metal guest. */
#ifndef SIM_INORDER_INORDER_H
#define SIM_INORDER_INORDER_H

#include "sim/inorder/model.h"
#include "sim/measure/simulation.h"

/* Makes the core: of either fidelity, or in a test with a planted fault. */
typedef struct model *model_factory(const struct model_setup *setup, void *context);

/* Runs until the program ends, the window is filled or a budget is spent. Unless it is null, the array `cycle_trace`
 * gets an entry for each cycle. */
void inorder_run(struct simulation *simulation, const struct inorder_config *config, json_t *cycle_trace,
                 model_factory *factory, void *context);

#endif
