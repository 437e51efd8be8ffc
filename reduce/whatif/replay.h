/* Times the graph on a machine: each stage is its latest input plus its own latency.
 *
 * Waits for width, queues, registers, units and MSHRs are worked out from older instructions. What younger and
 * wrong-path instructions added to a wait for a unit or an MSHR cannot be, so it stays as recorded. So do the
 * run's memory-order squashes and predicted dependences; those that a change adds are worked out. */
#ifndef REDUCE_WHATIF_REPLAY_H
#define REDUCE_WHATIF_REPLAY_H

#include "reduce/whatif/graph.h"
#include "reduce/whatif/lanes.h"
#include "sim/machine/machine.h"

struct replay;

/* What has happened on one machine. */
struct replay_outcome {
    int64_t cycles; /* at the last commit */
    int64_t dram_reads, disputed_dram_cycles;
    int64_t close_call_cycles; /* the service of misses that come while their line is on its way, or just after */
    int64_t squashes;          /* of loads that overtook their writers, beyond those of the run */
    int64_t false_waits;       /* for a store in the same set that is not the writer, beyond those of the run */
};

/* Up to LANES machines, which must outlive it (the array need not). The one that is `recorded` itself is the baseline,
 * which must see each node before any other does. With `times_dram`, the others work out DRAM's times for their reads.
 */
struct replay *replay_create(const struct machine *recorded, const struct machine *const *machines, int count,
                             const struct graph *graph, bool times_dram);
void replay_destroy(struct replay *replay);
void replay_nodes(struct replay *replay, struct node *nodes, size_t count);
struct replay_outcome replay_outcome(const struct replay *replay, int lane);

#endif
