/* Times the caches and DRAM of one replayed machine. Which level serves an access stays as recorded. */
#ifndef REDUCE_WHATIF_ACCESS_H
#define REDUCE_WHATIF_ACCESS_H

#include "reduce/whatif/graph.h"
#include "reduce/whatif/occupancy.h"
#include "sim/machine/machine.h"

struct access_model {
    const struct machine *machine, *recorded;
    bool baseline;
    int64_t service_change[LEVEL_COUNT];
    struct occupancy mshrs;
    float crowd;
    int64_t dram_reads;
};

/* The machines must outlive the model. It is the baseline if they are the same object. */
void access_model_init(struct access_model *model, const struct machine *machine, const struct machine *recorded);
/* When a miss that reaches the L1D in `cycle` and joins no older instruction's is done. No later access comes before
 * `horizon`. */
int64_t access_time_miss(struct access_model *model, struct node_access *access, int64_t cycle, int64_t horizon);
int64_t access_fetch_wait(const struct access_model *model, int64_t recorded_wait);

#endif
