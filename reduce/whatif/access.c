#include "reduce/whatif/access.h"
#include "common/number.h"
#include <math.h>

/* The part of an access's service that settings decide. */
static int64_t fixed_service(const struct machine *machine, enum level level)
{
    int64_t cycles = machine->l1d.latency;
    cycles += level >= LEVEL_L2 ? machine->l2.latency + machine->l2.link : 0;
    cycles += level >= LEVEL_LLC ? machine->llc.latency + machine->llc.link : 0;
    return cycles +
           (level == LEVEL_DRAM ? (int64_t)machine->dram.controller_ps * machine->core.frequency_mhz / 1000000 : 0);
}

void access_model_init(struct access_model *model, const struct machine *machine, const struct machine *recorded)
{
    *model =
        (struct access_model){.machine = machine, .recorded = recorded, .baseline = machine == recorded, .crowd = 1};
    for (enum level level = LEVEL_L1D; level <= LEVEL_DRAM; level++)
        model->service_change[level] = fixed_service(machine, level) - fixed_service(recorded, level);
}

/* An instruction miss has no recorded level, so it takes the change of the deepest one that its wait could reach. */
int64_t access_fetch_wait(const struct access_model *model, int64_t recorded_wait)
{
    const struct machine *was = model->recorded;
    int64_t as_load = recorded_wait - was->l1i.latency + was->l1d.latency;
    enum level level = LEVEL_L1D;
    while (level < LEVEL_DRAM && as_load >= fixed_service(was, level + 1))
        level++;
    int64_t below_l1 = model->service_change[level] - model->service_change[LEVEL_L1D];
    return max_i64(0, recorded_wait + below_l1 + model->machine->l1i.latency - was->l1i.latency);
}

/* A request's wait in the DRAM controller shrinks in proportion to the misses that are outstanding with it. It grows
 * more slowly, since a longer queue gives the scheduler more choice; the square root is a rule of thumb. */
static int64_t queue_wait_change(struct access_model *model, struct node_access *access, int64_t acquire)
{
    enum { AVERAGED_MISSES = 16 };
    if (access->level != LEVEL_DRAM || !access->takes_mshr)
        return 0;
    model->crowd += ((float)occupancy_held(&model->mshrs, acquire) + 1 - model->crowd) / AVERAGED_MISSES;
    if (model->baseline)
        access->crowd = model->crowd;
    if (!access->queue_wait)
        return 0;
    float ratio = model->crowd / access->crowd;
    return (int64_t)((float)access->queue_wait * ((ratio > 1 ? sqrtf(ratio) : ratio) - 1));
}

int64_t access_time_miss(struct access_model *model, struct node_access *access, int64_t cycle, int64_t horizon)
{
    const struct cache_settings *l1d = &model->machine->l1d;
    int64_t acquire = access->takes_mshr ? occupancy_find(&model->mshrs, cycle, l1d->mshrs) : cycle;
    if (model->baseline)
        access->mshr_wait = (int32_t)max_i64(0, access->mshr_wait - (acquire - cycle));
    /* The wait behind younger and wrong-path misses fades as MSHRs are added, and is gone at twice as many. */
    int64_t had = model->recorded->l1d.mshrs, kept = max_i64(0, min_i64(had, 2 * had - l1d->mshrs));
    if (access->after_wrong_path && model->machine->ideal.branch && !model->machine->ideal.to_pc)
        kept = 0;
    acquire += access->mshr_wait ? access->mshr_wait * kept / had : 0;
    int64_t service =
        access->service + model->service_change[access->level] + queue_wait_change(model, access, acquire);
    int64_t done = max_i64(cycle + l1d->latency, acquire + service);
    if (access->takes_mshr)
        occupancy_add(&model->mshrs, acquire, done, horizon);
    model->dram_reads += access->takes_mshr && access->level == LEVEL_DRAM;
    return done;
}
