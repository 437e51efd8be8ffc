/* The netlists of the in-order cores. sim/inorder/model.h states what they do in each cycle. */
#ifndef SIM_NETLIST_CORE_H
#define SIM_NETLIST_CORE_H

#include "sim/inorder/config.h"
#include "sim/netlist/netlist.h"

/* The configuration must be valid. Its fidelity and period play no part. */
struct netlist *core_netlist(const struct inorder_config *config);

#endif
