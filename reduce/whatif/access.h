/* Times the caches and DRAM of one replayed machine. Which level serves an access stays as recorded. */
#ifndef REDUCE_WHATIF_ACCESS_H
#define REDUCE_WHATIF_ACCESS_H

#include "reduce/whatif/dram.h"
#include "reduce/whatif/graph.h"
#include "reduce/whatif/occupancy.h"
#include "sim/machine/machine.h"

struct access_model {
    const struct machine *machine, *recorded;
    bool baseline;
    int64_t fixed_service[LEVEL_COUNT], service_change[LEVEL_COUNT];
    struct occupancy mshrs, l2_mshrs, llc_mshrs;
    bool l2_limits, llc_limits;            /* it has fewer MSHRs than the levels above can fill */
    struct dram_model *dram;               /* null where the reads of DRAM take as long as recorded */
    int64_t dram_reads, close_call_cycles; /* the latter as in struct replay_outcome */
};

/* The machines must outlive the model. It is the baseline if they are the same object, and then never times DRAM. */
void access_model_init(struct access_model *model, const struct machine *machine, const struct machine *recorded,
                       bool times_dram);
void access_model_free(struct access_model *model);
/* When a miss that reaches the L1D in `cycle` and joins no older instruction's in the run is done. `earlier_fill` ends
 * the miss before it to the same line. No later access comes before `horizon`. */
int64_t access_time_miss(struct access_model *model, struct node_access *access, int64_t cycle, int64_t earlier_fill,
                         int64_t horizon);
/* The same for an access that joined a miss in the run, and now comes after that line has been evicted again. */
int64_t access_time_refetch(struct access_model *model, const struct node_access *access, int64_t cycle,
                            int64_t horizon);
int64_t access_fetch_wait(const struct access_model *model, int64_t recorded_wait);

#endif
