/* Times the graph on a machine: each stage is its latest input plus its own latency.
 *
 * Waits for width, queues, registers, units and L1D MSHRs are worked out from older instructions. What younger and
 * wrong-path instructions added to a wait for a unit or an MSHR cannot be, so it stays as recorded. So do the
 * run's memory-order squashes and predicted dependences; those that a change adds are worked out. */
#ifndef REDUCE_WHATIF_REPLAY_H
#define REDUCE_WHATIF_REPLAY_H

#include "reduce/whatif/graph.h"
#include "reduce/whatif/lanes.h"
#include "sim/machine/machine.h"

struct replay;

/* Up to LANES machines, which must outlive it (the array need not). The one that is `recorded` itself is the baseline,
 * which must see each node before any other does. */
struct replay *replay_create(const struct machine *recorded, const struct machine *const *machines, int count,
                             const struct graph *graph);
void replay_destroy(struct replay *replay);
void replay_nodes(struct replay *replay, struct node *nodes, size_t count);
int64_t replay_last_commit(const struct replay *replay, int lane);
int64_t replay_dram_reads(const struct replay *replay, int lane);

#endif
