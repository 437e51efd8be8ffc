/* Reference fidelity: a core's netlist in the event-driven simulator, behind the run loop's seam. */
#ifndef SIM_NETLIST_REFERENCE_H
#define SIM_NETLIST_REFERENCE_H

#include "sim/inorder/model.h"
#include "sim/netlist/netlist.h"

struct model *reference_create(const struct model_setup *setup);
/* The same on what core_netlist gave for this configuration, perhaps altered since. The model takes the netlist. */
struct model *reference_create_from(struct netlist *netlist, const struct model_setup *setup);

#endif
