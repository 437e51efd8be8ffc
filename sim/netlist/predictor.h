/* The advanced core's branch predictors, in gates and flip-flops. */
#ifndef SIM_NETLIST_PREDICTOR_H
#define SIM_NETLIST_PREDICTOR_H

#include "sim/netlist/shell.h"

/* At the edge, while `enable` is high, the branch at `pc` trains the table. `enable` is low during reset. */
struct training {
    net_id enable, taken;
    struct bus pc;
};

/* The predicted next PC, from the fetch stage's PC, WORD and FETCH_FAULT. */
struct bus predictor_build(struct shell *shell, const struct wires *fetch, const struct training *training);

#endif
