#include "reduce/whatif/access.h"
#include "common/number.h"

/* The part of an access's service that settings decide. */
static int64_t fixed_service(const struct machine *machine, enum level level)
{
    int64_t cycles = machine->l1d.latency;
    cycles += level >= LEVEL_L2 ? machine->l2.latency + machine->l2.link : 0;
    cycles += level >= LEVEL_LLC ? machine->llc.latency + machine->llc.link : 0;
    return cycles +
           (level == LEVEL_DRAM ? (int64_t)machine->dram.controller_ps * machine->core.frequency_mhz / 1000000 : 0);
}

void access_model_init(struct access_model *model, const struct machine *machine, const struct machine *recorded,
                       bool times_dram)
{
    *model = (struct access_model){.machine = machine,
                                   .recorded = recorded,
                                   .baseline = machine == recorded,
                                   .l2_limits = machine->l2.mshrs < machine->l1d.mshrs,
                                   .llc_limits = machine->llc.mshrs < min_u64(machine->l1d.mshrs, machine->l2.mshrs),
                                   .dram = times_dram && machine != recorded ? dram_model_create(machine) : NULL};
    for (enum level level = LEVEL_L1D; level <= LEVEL_DRAM; level++) {
        model->fixed_service[level] = fixed_service(machine, level);
        model->service_change[level] = model->fixed_service[level] - fixed_service(recorded, level);
    }
}

void access_model_free(struct access_model *model)
{
    occupancy_free(&model->mshrs);
    occupancy_free(&model->l2_mshrs);
    occupancy_free(&model->llc_mshrs);
    dram_model_destroy(model->dram);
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

/* From the L1D's MSHR to the data, through the MSHRs of the levels that miss too. */
static int64_t time_service(struct access_model *model, struct node_access *access, int64_t acquire, int64_t horizon)
{
    const struct machine *machine = model->machine;
    bool in_l2 = model->l2_limits && access->level >= LEVEL_LLC, in_llc = model->llc_limits && access->dram.known;
    int64_t l2 = acquire + model->fixed_service[LEVEL_L1D];
    if (in_l2)
        l2 = occupancy_find(&model->l2_mshrs, l2, machine->l2.mshrs);
    int64_t llc = l2 + machine->l2.latency + machine->l2.link;
    if (in_llc)
        llc = occupancy_find(&model->llc_mshrs, llc, machine->llc.mshrs);
    int64_t waited = llc - acquire - model->fixed_service[LEVEL_L2];
    if (model->baseline)
        access->service -= (int32_t)waited;
    int64_t done = model->dram && access->dram.known
                       ? dram_model_read(model->dram, &access->dram, llc + machine->llc.latency + machine->llc.link)
                       : acquire + waited + access->service + model->service_change[access->level];
    done = max_i64(done, acquire + machine->l1d.latency);
    if (in_l2)
        occupancy_add(&model->l2_mshrs, min_i64(l2, done), done, horizon);
    if (in_llc)
        occupancy_add(&model->llc_mshrs, min_i64(llc, done), done, horizon);
    return done;
}

/* The wait behind younger and wrong-path misses fades as MSHRs are added, and is gone at twice as many. */
static int64_t unexplained_wait(const struct access_model *model, const struct node_access *access)
{
    const struct machine *machine = model->machine;
    if (!access->mshr_wait ||
        (access->after_wrong_path && machine->ideal.branch && !machine->ideal.to_pc && !model->recorded->ideal.branch))
        return 0;
    int64_t had = model->recorded->l1d.mshrs;
    return access->mshr_wait * max_i64(0, min_i64(had, 2 * had - machine->l1d.mshrs)) / had;
}

int64_t access_time_miss(struct access_model *model, struct node_access *access, int64_t cycle, int64_t earlier_fill,
                         int64_t horizon)
{
    const struct cache_settings *l1d = &model->machine->l1d;
    int64_t service = access->service + model->service_change[access->level];
    if (!access->takes_mshr)
        return cycle + max_i64(l1d->latency, unexplained_wait(model, access) + service);
    int64_t acquire = occupancy_find(&model->mshrs, cycle, l1d->mshrs);
    model->close_call_cycles += earlier_fill + service > cycle ? service : 0;
    /* The line's last miss is still under way. One that would end later than its own had not begun. */
    if (earlier_fill > cycle && earlier_fill <= acquire + service && !model->baseline)
        return max_i64(cycle + l1d->latency, earlier_fill);
    if (model->baseline) {
        access->earlier = earlier_fill > cycle ? 0 : access->earlier;
        access->mshr_wait = (int32_t)max_i64(0, access->mshr_wait - (acquire - cycle));
    }
    acquire += unexplained_wait(model, access);
    int64_t done = time_service(model, access, acquire, horizon);
    occupancy_add(&model->mshrs, acquire, done, horizon);
    model->dram_reads += access->level == LEVEL_DRAM;
    return done;
}

/* A line that has just come from DRAM is in the L2. */
int64_t access_time_refetch(struct access_model *model, const struct node_access *access, int64_t cycle,
                            int64_t horizon)
{
    enum level level = access->level == LEVEL_LLC ? LEVEL_LLC : LEVEL_L2;
    struct node_access again = {
        .service = (int32_t)fixed_service(model->recorded, level), .level = (uint8_t)level, .takes_mshr = true};
    return access_time_miss(model, &again, cycle, cycle, horizon);
}
