/* Times the graph on a machine: each stage is its latest input plus its own latency.
 *
 * Waits for width, queues, registers, units and L1D MSHRs are worked out from older instructions. What younger and
 * wrong-path instructions added to a wait for a unit or an MSHR cannot be, so it stays as recorded. So do the
 * run's memory-order squashes and predicted dependences; those that a change adds are worked out. */
#ifndef REDUCE_WHATIF_REPLAY_H
#define REDUCE_WHATIF_REPLAY_H

#include "reduce/whatif/graph.h"
#include "sim/machine/machine.h"

struct replay;

/* With a null `changed` this is the baseline, which must see each node before any other replay does. */
struct replay *replay_create(const struct machine *recorded, const struct machine *changed, const struct graph *graph);
void replay_destroy(struct replay *replay);
void replay_nodes(struct replay *replay, struct node *nodes, size_t count);
int64_t replay_last_commit(const struct replay *replay);

#endif
