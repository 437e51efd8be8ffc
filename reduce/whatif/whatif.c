#include "reduce/whatif/whatif.h"
#include "common/alloc.h"
#include "common/number.h"
#include "reduce/whatif/bandwidth.h"
#include "reduce/whatif/replay.h"
#include <stdlib.h>
#include <string.h>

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

/* Machine 0 is the recorded one, and the scenarios follow, in groups of LANES. */
struct replays {
    struct replay **groups;
    size_t group_count;
};

static struct replays replay_all(struct graph *graph, const struct machine *recorded, const struct scenario *scenarios,
                                 size_t count)
{
    struct replays replays = {xcalloc(count / LANES + 1, sizeof(struct replay *)), count / LANES + 1};
    for (size_t group = 0; group < replays.group_count; group++) {
        const struct machine *machines[LANES];
        int lanes = 0;
        for (size_t i = group * LANES; i <= count && lanes < LANES; i++)
            machines[lanes++] = i ? &scenarios[i - 1].machine : recorded;
        replays.groups[group] = replay_create(recorded, machines, lanes, graph);
    }
    struct node *nodes;
    for (size_t length; (length = graph_next(graph, &nodes));)
        for (size_t group = 0; group < replays.group_count; group++)
            replay_nodes(replays.groups[group], nodes, length);
    return replays;
}

static int64_t window_cycles(const struct replays *replays, size_t machine, int64_t offset)
{
    return max_i64(0, replay_last_commit(replays->groups[machine / LANES], (int)(machine % LANES)) + offset);
}

static int64_t dram_reads(const struct replays *replays, size_t machine)
{
    return replay_dram_reads(replays->groups[machine / LANES], (int)(machine % LANES));
}

bool whatif_predict(struct mfir *mfir, const struct machine *recorded, const struct scenario *scenarios, size_t count,
                    struct prediction *predictions, int64_t *unchanged_cycles, struct error *err)
{
    struct graph *graph = graph_open(mfir);
    struct replays replays = replay_all(graph, recorded, scenarios, count);
    struct run_traits traits = caution_survey(mfir, graph, recorded);
    int64_t offset = graph_tail_cycles(graph) - mfir_info(mfir)->start_cycle, reads = dram_reads(&replays, 0);
    double cycles_a_read = reads ? bandwidth_least_cycles(mfir, recorded) / (double)reads : 0;
    *unchanged_cycles = window_cycles(&replays, 0, offset);
    for (size_t i = 0; i < count; i++) {
        /* No gain goes beyond what DRAM can carry. An ideal L1D takes its share of the traffic away. */
        double dram_cycles = cycles_a_read * (double)min_i64(dram_reads(&replays, i + 1), reads);
        int64_t cycles =
            max_i64(window_cycles(&replays, i + 1, offset), min_i64((int64_t)dram_cycles, *unchanged_cycles));
        predictions[i] = (struct prediction){cycles, caution_find(&traits, &scenarios[i].machine, cycles, dram_cycles)};
    }
    for (size_t group = 0; group < replays.group_count; group++)
        replay_destroy(replays.groups[group]);
    free(replays.groups);
    graph_close(graph);
    return mfir_status(mfir, err);
}
