/* Follows each instruction through the stages from a core's pins alone, so that it serves both fidelities. It counts
 * the window's observations and dispatch slots, and traces. docs/in-order.md says how the stages map to MFIR's. */
#ifndef SIM_INORDER_OBSERVER_H
#define SIM_INORDER_OBSERVER_H

#include "sim/inorder/cycle.h"
#include "sim/measure/simulation.h"

struct observer;

struct observer *observer_create(struct simulation *simulation, const struct inorder_config *config);
/* Whether the report follows from the earlier ones by the rules of model.h, as the next call needs it to. */
bool observer_agrees(const struct observer *observer, const struct cycle_report *report);
/* Call it after the window has seen the cycle's attempt. */
void observer_cycle(struct observer *observer, const struct cycle *cycle);
/* Whether every instruction that overlapped a closed window has left the core. */
bool observer_is_settled(const struct observer *observer);
/* Ends what is still in flight, fills in the simulation's observations and frees the observer. */
void observer_finish(struct observer *observer);

#endif
