/* The clock certificate: what static timing analysis proves about a core's netlist. docs/clock.md has its format. */
#ifndef SIM_NETLIST_CERTIFICATE_H
#define SIM_NETLIST_CERTIFICATE_H

#include "sim/inorder/config.h"
#include "sim/netlist/netlist.h"
#include <jansson.h>

#define CERTIFICATE_SCHEMA "microflow-clock/1"

/* Builds and analyses the netlist of a valid configuration, whose fidelity and period play no part. */
json_t *certificate_create(const struct inorder_config *config);
/* The same for a netlist that is already built. */
json_t *certificate_of_netlist(const struct netlist *n, const struct inorder_config *config);
/* The certificate of a core that has no netlist: its status is `unknown`. */
json_t *certificate_without_netlist(const char *core);
/* Records `period_ticks`; below the safe period, the status becomes `timing-violation`. */
void certificate_judge_period(json_t *certificate, uint32_t period_ticks);
/* 0 when it proves no period safe. */
uint32_t certificate_safe_period(const json_t *certificate);

#endif
