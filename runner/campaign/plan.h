/* Every run of a campaign, checked and identified before any of them starts. */
#ifndef RUNNER_CAMPAIGN_PLAN_H
#define RUNNER_CAMPAIGN_PLAN_H

#include "runner/campaign/campaign.h"
#include "sim/driver/driver.h"

/* From here on, a checkpoint is quicker than fast-forwarding again. */
enum { PLAN_CHECKPOINT_SKIP = 100000000 };

/* Where a campaign states no limit, these keep one runaway program from taking the host or the disk from the rest. */
enum { PLAN_USUAL_ALLOCATION_MIB = 4096, PLAN_USUAL_OUTPUT_MIB = 1024 };

enum run_kind { RUN_SIMULATED, RUN_REGIONS, RUN_EXTERNAL };

struct planned_run {
    const char *benchmark, *machine;
    size_t benchmark_index;
    enum run_kind kind;
    json_t *options; /* the campaign's keys as well as those of `sim` */
    json_t *inputs, *settings;
    json_t *certificate; /* of an in-order core, else null */
    json_t *regions;     /* from SimPoint files, as sim/regions/regions.h has them; else null */
    char run_id[33];
    char program_id[33]; /* the same for all runs that can share a profile and checkpoints; empty if there are none */
    bool traced;
    int64_t reserved_mib; /* the allocation limit if the campaign states one, else 0 */
    int64_t host_warmups, repetitions, confirm;
};

struct plan {
    struct campaign *campaign;
    struct input_cache *cache;
    struct planned_run *runs; /* benchmark by benchmark */
    size_t run_count;
};

/* Hashing large inputs takes long, so it fails once the process has been told to stop. */
struct plan *plan_load(const char *campaign_path, struct error *err);
void plan_destroy(struct plan *plan);

/* What RESULTS/campaign.json holds. */
json_t *plan_to_json(const struct plan *plan);
/* One of its "runs". */
json_t *plan_run_to_json(const struct planned_run *run);
#endif
