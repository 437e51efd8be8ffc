#include "reduce/whatif/whatif.h"
#include "common/alloc.h"
#include "common/number.h"
#include "reduce/whatif/bandwidth.h"
#include "reduce/whatif/replay.h"
#include <stdlib.h>
#include <string.h>

#define CAUTION_SHARE 0.05
/* A gain of more than CAUTION_SHARE is in doubt if it keeps DRAM busier than this. */
#define BUSY_DRAM_SHARE 0.8
/* Fetch is starved if it waits for misses in more of the cycles than this. */
#define STARVED_SHARE 0.25

bool whatif_recorded_machine(struct mfir *mfir, struct machine *machine, struct error *err)
{
    const struct mfir_info *info = mfir_info(mfir);
    if (strcmp(info->source, "ooo") != 0 && strcmp(info->source, "champsim") != 0)
        return error_set(err, "replay needs a run of the out-of-order core, and this run's source is '%s'",
                         info->source);
    if (info->dropped)
        return error_set(err, "replay needs every event, and a lossy queue dropped some; trace with --queue blocking");
    if (!mfir_has(mfir, MFIR_RETIRED, INSN_READY))
        return error_set(err, "replay needs retired instructions, and this trace has none");
    return machine_load(machine, MACHINE_DEFAULT_PRESET, err) &&
           machine_apply(machine, json_object_get(info->description, "machine"), err);
}

/* True if the gain that is left needs a busy DRAM. */
static bool bound_by_dram(int64_t *cycles, int64_t unchanged, double dram_cycles)
{
    *cycles = max_i64(*cycles, min_i64((int64_t)dram_cycles, unchanged));
    return (double)*cycles < (1 - CAUTION_SHARE) * (double)unchanged && dram_cycles > BUSY_DRAM_SHARE * (double)*cycles;
}

static bool prefetches(const struct cache_settings *cache)
{
    return strcmp(cache->prefetcher, "none") != 0;
}

static const char *find_caution(const struct graph *graph, const struct machine *recorded,
                                const struct scenario *scenarios, size_t count, int64_t cycles)
{
    bool starved = recorded->fetch.ftq && (double)graph_fetch_wait_cycles(graph) > STARVED_SHARE * (double)cycles;
    for (size_t i = 0; starved && i < count; i++)
        if (scenarios[i].machine.ideal.branch && !scenarios[i].machine.ideal.l1i && !recorded->ideal.branch)
            return "with fewer mispredictions, fetch would run ahead and overlap this run's instruction misses, "
                   "which replay leaves out: confirm by simulation";
    if (prefetches(&recorded->l1d) || prefetches(&recorded->l2) || prefetches(&recorded->llc))
        return "this machine prefetches, and replay cannot tell which prefetches a change would make early or late: "
               "confirm by simulation";
    if (graph_spared_share(graph) > CAUTION_SHARE)
        return "wrong-path loads prefetch for the right path in this run, and replay cannot tell how a change "
               "of the window or the MSHRs alters that: confirm by simulation";
    return NULL;
}

bool whatif_predict(struct mfir *mfir, const struct machine *recorded, const struct scenario *scenarios, size_t count,
                    int64_t *cycles, struct whatif_basis *basis, struct error *err)
{
    struct graph *graph = graph_open(mfir);
    const struct machine **machines = xcalloc(count + 1, sizeof(struct machine *));
    for (size_t i = 0; i <= count; i++)
        machines[i] = i ? &scenarios[i - 1].machine : recorded;
    size_t groups = count / LANES + 1;
    struct replay **replays = xcalloc(groups, sizeof(struct replay *));
    for (size_t i = 0; i < groups; i++)
        replays[i] = replay_create(recorded, machines + i * LANES, (int)min_u64(count + 1 - i * LANES, LANES), graph);
    struct node *nodes;
    for (size_t length; (length = graph_next(graph, &nodes));)
        for (size_t i = 0; i < groups; i++)
            replay_nodes(replays[i], nodes, length);
    int64_t offset = graph_tail_cycles(graph) - mfir_info(mfir)->start_cycle;
    for (size_t i = 0; i <= count; i++)
        *(i ? &cycles[i - 1] : &basis->unchanged_cycles) =
            max_i64(0, replay_last_commit(replays[i / LANES], (int)(i % LANES)) + offset);
    basis->caution = find_caution(graph, recorded, scenarios, count, basis->unchanged_cycles);
    /* An ideal L1D takes its share of the traffic away. */
    int64_t reads = replay_dram_reads(replays[0], 0);
    double cycles_a_read = reads ? bandwidth_least_cycles(mfir, recorded) / (double)reads : 0;
    for (size_t i = 1; i <= count; i++)
        if (bound_by_dram(&cycles[i - 1], basis->unchanged_cycles,
                          cycles_a_read *
                              (double)min_i64(replay_dram_reads(replays[i / LANES], (int)(i % LANES)), reads)))
            basis->caution = "a predicted gain needs most of DRAM's bandwidth, which replay only estimates: confirm by "
                             "simulation";
    for (size_t i = 0; i < groups; i++)
        replay_destroy(replays[i]);
    free(replays);
    free(machines);
    graph_close(graph);
    return mfir_status(mfir, err);
}
