#include "reduce/whatif/replay.h"
#include "common/alloc.h"
#include "common/number.h"
#include "reduce/whatif/calendar.h"
#include "reduce/whatif/tenure.h"
#include "sim/machine/store_sets.h"
#include <math.h>
#include <stdlib.h>

/* Before every cycle, and safe to add to. */
#define LONG_AGO (INT64_MIN / 2)

struct times {
    int64_t fetch, dispatch, issue, writeback, commit;
    int64_t fill;    /* of the miss that it began */
    int64_t release; /* of a store's entry */
    uint64_t pc;
};

/* The cycles in which the last entries of a queue become free, in the order in which they were taken. */
struct releases {
    int64_t *cycles;
    int64_t taken, mask, entries;
};

struct replay {
    struct machine machine, recorded;
    bool baseline, speculates;
    struct unit_timing timing[UNIT_COUNT], recorded_timing[UNIT_COUNT];
    int64_t service_change[LEVEL_COUNT];
    struct times *ring;
    int64_t index, mask;
    int64_t redirect; /* when the previous instruction lets fetch go on */
    struct releases loads, stores, sends, registers[DESTINATION_COUNT];
    struct calendar calendar;
    struct tenures mshrs;
    float crowd;
    struct store_sets store_sets; /* of indices plus one */
};

static void releases_init(struct releases *releases, int64_t entries, int64_t reach)
{
    size_t count = next_power_of_two((uint64_t)max_i64(entries, reach) + 1);
    *releases = (struct releases){xmalloc(count * sizeof(int64_t)), 0, (int64_t)count - 1, entries};
    for (size_t i = 0; i < count; i++)
        releases->cycles[i] = LONG_AGO;
}

static int64_t released(const struct releases *releases, int64_t back)
{
    return back > releases->mask ? LONG_AGO : releases->cycles[(releases->taken - back) & releases->mask];
}

static int64_t next_free(const struct releases *releases)
{
    return releases->cycles[(releases->taken - releases->entries) & releases->mask];
}

static void take(struct releases *releases, int64_t free_cycle)
{
    releases->cycles[releases->taken++ & releases->mask] = free_cycle;
}

/* The part of an access's service that settings decide. */
static int64_t fixed_service(const struct machine *machine, enum level level)
{
    int64_t cycles = machine->l1d.latency;
    cycles += level >= LEVEL_L2 ? machine->l2.latency + machine->l2.link : 0;
    cycles += level >= LEVEL_LLC ? machine->llc.latency + machine->llc.link : 0;
    return cycles +
           (level == LEVEL_DRAM ? (int64_t)machine->dram.controller_ps * machine->core.frequency_mhz / 1000000 : 0);
}

struct replay *replay_create(const struct machine *recorded, const struct machine *changed, const struct graph *graph)
{
    struct replay *replay = xcalloc(1, sizeof *replay);
    const struct machine *machine = changed ? changed : recorded;
    replay->machine = *machine;
    replay->recorded = *recorded;
    replay->baseline = !changed;
    replay->speculates = changed && graph_loads_speculate(graph);
    replay->crowd = 1;
    store_sets_init(&replay->store_sets, machine->core.store_sets);
    pipeline_timings(machine, replay->timing);
    pipeline_timings(recorded, replay->recorded_timing);
    for (enum level level = LEVEL_L1D; level <= LEVEL_DRAM; level++)
        replay->service_change[level] = fixed_service(machine, level) - fixed_service(recorded, level);
    /* A miss or a store can outlast its instruction's time in the reorder buffer, so the ring is longer than that. */
    replay->mask = (int64_t)next_power_of_two(2 * max_u64(machine->core.rob, pipeline_frontend_entries(machine))) - 1;
    replay->mask = changed ? replay->mask : GRAPH_REACH - 1;
    replay->ring = xmalloc((size_t)(replay->mask + 1) * sizeof *replay->ring);
    for (int64_t i = 0; i <= replay->mask; i++)
        replay->ring[i] = (struct times){LONG_AGO, LONG_AGO, LONG_AGO, LONG_AGO, LONG_AGO, LONG_AGO, LONG_AGO, 0};
    replay->redirect = machine->l1i.latency;
    releases_init(&replay->loads, machine->core.lq, 0);
    releases_init(&replay->stores, machine->core.sq, recorded->core.sq);
    releases_init(&replay->sends, machine->units.store, 0);
    releases_init(&replay->registers[DESTINATION_INT], machine->core.int_registers - ARCHITECTURAL_REGISTERS, 0);
    releases_init(&replay->registers[DESTINATION_FP], machine->core.fp_registers - ARCHITECTURAL_REGISTERS, 0);
    calendar_init(&replay->calendar, machine);
    const struct early_store *early;
    for (size_t i = 0, count = graph_early_stores(graph, &early); i < count; i++) {
        take(&replay->sends, early[i].send);
        take(&replay->stores, early[i].release);
    }
    return replay;
}

void replay_destroy(struct replay *replay)
{
    void *blocks[] = {replay->ring,
                      replay->loads.cycles,
                      replay->stores.cycles,
                      replay->sends.cycles,
                      replay->registers[DESTINATION_INT].cycles,
                      replay->registers[DESTINATION_FP].cycles};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    calendar_free(&replay->calendar);
    tenures_free(&replay->mshrs);
    store_sets_free(&replay->store_sets);
    free(replay);
}

static const struct times *near(const struct replay *replay, int64_t back)
{
    return &replay->ring[(replay->index - back) & replay->mask];
}

/* One beyond the ring left the core long ago; the ring's oldest, which did too, stands for it. */
static const struct times *older(const struct replay *replay, int64_t back)
{
    return near(replay, min_i64(back, replay->mask));
}

int64_t replay_last_commit(const struct replay *replay)
{
    return near(replay, 1)->commit;
}

/* An instruction miss has no recorded level, so it takes the change of the deepest one that its wait could reach. */
static int64_t changed_fetch_wait(const struct replay *replay, int64_t wait)
{
    const struct machine *was = &replay->recorded;
    int64_t as_load = wait - was->l1i.latency + was->l1d.latency;
    enum level level = LEVEL_L1D;
    while (level < LEVEL_DRAM && as_load >= fixed_service(was, level + 1))
        level++;
    int64_t below_l1 = replay->service_change[level] - replay->service_change[LEVEL_L1D];
    return max_i64(0, wait + below_l1 + replay->machine.l1i.latency - was->l1i.latency);
}

static int64_t time_fetch(const struct replay *replay, const struct node *node)
{
    const struct machine *machine = &replay->machine;
    int64_t gap = node->fetch_break != BREAK_NONE;
    if (node->fetch_break == BREAK_BTB && !machine_idealizes(machine, machine->ideal.branch, near(replay, 1)->pc))
        gap = FETCH_TO_BTB_REDIRECT + machine->l1i.latency;
    int64_t cycle = max_i64(near(replay, 1)->fetch + gap, near(replay, machine->core.width)->fetch + 1);
    cycle = max_i64(cycle, max_i64(near(replay, pipeline_frontend_entries(machine))->dispatch, replay->redirect));
    if (node->fetch_source) {
        int64_t refill = node->fetch_bound == BOUND_THROTTLE ? 0 : machine->fetch.redirect + machine->l1i.latency;
        cycle = max_i64(cycle, older(replay, node->fetch_source)->issue + refill);
    }
    if (node->fetch_wait && !machine_idealizes(machine, machine->ideal.l1i, (uint64_t)node->pc))
        cycle += changed_fetch_wait(replay, node->fetch_wait);
    return cycle;
}

static int64_t time_dispatch(struct replay *replay, const struct node *node, int64_t fetch)
{
    const struct machine *machine = &replay->machine;
    int64_t cycle = max_i64(fetch + FETCH_TO_DISPATCH, near(replay, machine->core.width)->dispatch + 1);
    cycle = max_i64(cycle, near(replay, machine->core.rob)->commit);
    if (node->destination)
        cycle = max_i64(cycle, next_free(&replay->registers[node->destination]));
    if (unit_loads(node->unit))
        cycle = max_i64(cycle, next_free(&replay->loads));
    if (unit_stores(node->unit))
        cycle = max_i64(cycle, next_free(&replay->stores));
    return calendar_advance(&replay->calendar, cycle, machine->core.iq);
}

/* The writeback of the store that the dependence predictor would now make it follow. */
static int64_t time_predicted_store(struct replay *replay, const struct node *node)
{
    uint32_t set = store_sets_find(&replay->store_sets, (uint64_t)node->pc);
    uint64_t store =
        store_sets_follow(&replay->store_sets, set, node->unit == UNIT_STORE ? (uint64_t)replay->index + 1 : 0);
    return store ? older(replay, replay->index + 1 - (int64_t)store)->writeback : LONG_AGO;
}

static int64_t time_issue(struct replay *replay, struct node *node, int64_t dispatch)
{
    int64_t ready = dispatch + DISPATCH_TO_ISSUE;
    for (int i = 0; i < NODE_INPUTS && node->inputs[i]; i++)
        ready = max_i64(ready, older(replay, node->inputs[i])->writeback);
    if (node->drained)
        ready = max_i64(ready, released(&replay->stores, node->drained));
    if (unit_serializes(node->unit))
        ready = max_i64(ready, near(replay, 1)->commit);
    if (replay->speculates && (node->unit == UNIT_LOAD || node->unit == UNIT_STORE))
        ready = max_i64(ready, time_predicted_store(replay, node));
    int64_t earliest = node->writer && !replay->speculates ? max_i64(ready, older(replay, node->writer)->issue) : ready;
    unsigned pool = replay->timing[node->unit].pool;
    int64_t cycle = calendar_find(&replay->calendar, pool, earliest);
    if (replay->baseline)
        node->port_wait = (int32_t)max_i64(0, node->port_wait - (cycle - ready));
    if (!node->port_wait)
        return cycle;
    /* Such a wait is what was left of another instruction's turn, so it scales with the latency. */
    int64_t wait = node->port_wait * replay->timing[node->unit].latency / replay->recorded_timing[node->unit].latency;
    return calendar_find(&replay->calendar, pool, cycle + wait);
}

/* A request's wait in the DRAM controller shrinks in proportion to the misses that are outstanding with it. It grows
 * more slowly, since a longer queue gives the scheduler more choice; the square root is a rule of thumb. */
static int64_t queue_wait_change(struct replay *replay, struct node_access *access, int64_t acquire)
{
    enum { AVERAGED_MISSES = 16 };
    if (access->level != LEVEL_DRAM || !access->takes_mshr)
        return 0;
    replay->crowd += ((float)tenures_held(&replay->mshrs, acquire) + 1 - replay->crowd) / AVERAGED_MISSES;
    if (replay->baseline)
        access->crowd = replay->crowd;
    float ratio = replay->crowd / access->crowd;
    return (int64_t)((float)access->queue_wait * ((ratio > 1 ? sqrtf(ratio) : ratio) - 1));
}

/* When an access that reaches the L1D in `cycle` is done. */
static int64_t time_access(struct replay *replay, const struct node *node, struct node_access *access, int64_t cycle,
                           struct times *times)
{
    const struct machine *machine = &replay->machine;
    int64_t hit = cycle + machine->l1d.latency;
    if (access->level == LEVEL_L1D || machine_idealizes(machine, machine->ideal.l1d, (uint64_t)node->pc))
        return hit;
    if (access->owner)
        return max_i64(hit, older(replay, access->owner)->fill);
    int64_t acquire = access->takes_mshr ? tenures_find(&replay->mshrs, cycle, machine->l1d.mshrs) : cycle;
    if (replay->baseline)
        access->mshr_wait = (int32_t)max_i64(0, access->mshr_wait - (acquire - cycle));
    /* The wait behind younger and wrong-path misses fades as MSHRs are added, and is gone at twice as many. */
    int64_t had = replay->recorded.l1d.mshrs, kept = max_i64(0, min_i64(had, 2 * had - machine->l1d.mshrs));
    acquire += access->mshr_wait ? access->mshr_wait * kept / had : 0;
    int64_t done = max_i64(hit, acquire + access->service + replay->service_change[access->level] +
                                    queue_wait_change(replay, access, acquire));
    if (access->takes_mshr) {
        tenures_add(&replay->mshrs, acquire, done, replay->calendar.now);
        times->fill = done;
    }
    return done;
}

static int64_t time_load(struct replay *replay, struct node *node, struct times *times)
{
    if (node->load.level != LEVEL_FORWARD)
        return time_access(replay, node, &node->load, times->issue, times);
    bool in_queue = !node->writer || older(replay, node->writer)->release > times->issue;
    return times->issue + (in_queue ? replay->machine.latency.forward : replay->machine.l1d.latency);
}

static void time_drain(struct replay *replay, struct node *node, struct times *times)
{
    int64_t send = max_i64(times->commit + COMMIT_TO_SEND, next_free(&replay->sends) + 1);
    take(&replay->sends, send);
    times->release = max_i64(time_access(replay, node, &node->store, send, times), released(&replay->stores, 1));
    take(&replay->stores, times->release);
}

/* A load that has overtaken the store whose data it needs is squashed and fetched again. */
static void repair_order(struct replay *replay, struct node *node, struct times *times)
{
    const struct times *store = older(replay, node->writer);
    if (store->issue <= times->issue)
        return;
    store_sets_train(&replay->store_sets, times->pc, store->pc);
    times->fetch = max_i64(times->fetch, store->issue + replay->machine.fetch.redirect + replay->machine.l1i.latency);
    times->dispatch = time_dispatch(replay, node, times->fetch);
    times->issue = time_issue(replay, node, times->dispatch);
}

static void time_execution(struct replay *replay, struct node *node, struct times *times)
{
    const struct node_history *history = node->history;
    struct unit_timing timing = replay->timing[node->unit];
    if (history && history->issue != MFIR_NULL) {
        times->issue = history->issue;
        times->writeback = history->writeback;
        if (unit_loads(node->unit) && node->load.takes_mshr) {
            times->fill = times->writeback;
            tenures_add(&replay->mshrs, times->fill - node->load.service, times->fill, replay->calendar.now);
        }
    } else {
        times->issue = time_issue(replay, node, times->dispatch);
        if (node->writer && replay->speculates)
            repair_order(replay, node, times);
        times->writeback = unit_loads(node->unit) ? time_load(replay, node, times) : times->issue + timing.latency;
    }
    calendar_book(&replay->calendar, timing.pool, times->issue, timing.unpipelined ? timing.latency : 1);
}

static void replay_node(struct replay *replay, struct node *node)
{
    const struct machine *machine = &replay->machine;
    const struct node_history *history = node->history;
    struct times times = {.fill = LONG_AGO, .pc = (uint64_t)node->pc};
    times.fetch = history ? history->fetch : time_fetch(replay, node);
    if (history && history->dispatch != MFIR_NULL)
        times.dispatch = calendar_advance(&replay->calendar, history->dispatch, UINT32_MAX);
    else
        times.dispatch = time_dispatch(replay, node, times.fetch);
    time_execution(replay, node, &times);
    times.commit = max_i64(times.writeback + WRITEBACK_TO_COMMIT,
                           max_i64(near(replay, 1)->commit, near(replay, machine->core.width)->commit + 1));
    if (history && history->commit != MFIR_NULL)
        times.commit = history->commit;

    if (node->destination)
        take(&replay->registers[node->destination], times.commit);
    if (unit_loads(node->unit))
        take(&replay->loads, times.commit);
    if (unit_stores(node->unit))
        time_drain(replay, node, &times);
    if (node->mispredicted && !machine_idealizes(machine, machine->ideal.branch, (uint64_t)node->pc))
        replay->redirect = times.issue + machine->fetch.redirect + machine->l1i.latency;
    else if (unit_serializes(node->unit))
        replay->redirect = times.commit + machine->l1i.latency;
    replay->ring[replay->index++ & replay->mask] = times;
}

void replay_nodes(struct replay *replay, struct node *nodes, size_t count)
{
    if (replay->index == 0 && count && nodes[0].history)
        replay->calendar.now = nodes[0].history->fetch;
    for (size_t i = 0; i < count; i++)
        replay_node(replay, &nodes[i]);
}
