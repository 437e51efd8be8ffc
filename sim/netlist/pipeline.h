/* The five-stage cores, baseline and advanced. */
#ifndef SIM_NETLIST_PIPELINE_H
#define SIM_NETLIST_PIPELINE_H

#include "sim/netlist/shell.h"

void pipeline_build(struct shell *shell);

#endif
