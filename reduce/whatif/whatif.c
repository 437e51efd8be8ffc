#include "reduce/whatif/whatif.h"
#include "common/alloc.h"
#include "common/number.h"
#include "reduce/analysis/weighting.h"
#include "reduce/whatif/bandwidth.h"
#include "reduce/whatif/replay.h"
#include <stdlib.h>

/* The whole takes a caution from its regions once those that have one hold this much of its cycles. */
#define CAUTIONED_SHARE 0.05

bool whatif_recorded_machine(struct mfir *mfir, struct machine *machine, struct error *err)
{
    const struct mfir_info *info = mfir_info(mfir);
    if (!info->replayable)
        return error_set(err, "replay needs a run of the out-of-order core, and this run's source is '%s'",
                         info->source);
    if (info->dropped)
        return error_set(err, "replay needs every event, and a lossy queue dropped some; trace with --queue blocking");
    if (!mfir_has(mfir, MFIR_RETIRED, INSN_READY))
        return error_set(err, "replay needs retired instructions, and this trace has none");
    return machine_read_stored(machine, json_object_get(info->description, "machine"), err);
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

static bool predict_window(struct mfir *mfir, const struct machine *recorded, const struct scenario *scenarios,
                           size_t count, struct prediction *predictions, int64_t *unchanged_cycles, struct error *err)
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

/* A region counts by the larger of its cycles before and after the change. */
struct weighted_prediction {
    int64_t cycles, at_stake, cautioned, most_cautioned;
    const struct caution *caution; /* of the region that counts most among those that have one */
};

struct weighing {
    const struct scenario *scenarios;
    size_t count;
    struct prediction *own;
    struct weighted_prediction *sums;
    int64_t unchanged_cycles;
};

static void weigh(struct weighted_prediction *sum, const struct prediction *own, const struct run_region *region)
{
    int64_t at_stake = region->weight * max_i64(own->cycles, region->cycles);
    sum->cycles += region->weight * own->cycles;
    sum->at_stake += at_stake;
    sum->cautioned += own->caution ? at_stake : 0;
    if (own->caution && at_stake >= sum->most_cautioned) {
        sum->most_cautioned = at_stake;
        sum->caution = own->caution;
    }
}

static bool predict_region(void *context, struct analysis *analysis, const struct run_region *region,
                           struct table *table, struct error *err)
{
    (void)table;
    struct weighing *weighing = context;
    struct machine recorded;
    int64_t unchanged;
    if (!whatif_recorded_machine(analysis->mfir, &recorded, err))
        return error_wrap(err, "%s", region->directory);
    if (!predict_window(analysis->mfir, &recorded, weighing->scenarios, weighing->count, weighing->own, &unchanged,
                        err))
        return false;
    weighing->unchanged_cycles += region->weight * unchanged;
    for (size_t i = 0; i < weighing->count; i++)
        weigh(&weighing->sums[i], &weighing->own[i], region);
    return true;
}

bool whatif_predict(struct run_view *view, const struct scenario *scenarios, size_t count,
                    struct prediction *predictions, int64_t *unchanged_cycles, struct error *err)
{
    struct weighing weighing = {scenarios, count, predictions, xcalloc(count + 1, sizeof *weighing.sums), 0};
    bool ok = run_view_visit(view, predict_region, &weighing, NULL, err);
    for (size_t i = 0; i < count; i++) {
        const struct weighted_prediction *sum = &weighing.sums[i];
        bool cautioned = (double)sum->cautioned >= CAUTIONED_SHARE * (double)sum->at_stake;
        predictions[i] = (struct prediction){scale_count(view->scale, sum->cycles), cautioned ? sum->caution : NULL};
    }
    *unchanged_cycles = scale_count(view->scale, weighing.unchanged_cycles);
    free(weighing.sums);
    return ok;
}
