/* Operations that are ready, but wait for a unit that can execute them. */
#include "reduce/findings/unit_contention.h"
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/phrases.h"
#include "sim/machine/pipeline.h"
#include <stdlib.h>

/* Units that are busy for less of the time have only short queues, as after a miss lets many operations go at once. */
enum { BUSY_PERCENT = 50 };
/* At this share they are the limit, whatever else waits. */
enum { SATURATED_PERCENT = 80 };

struct demand {
    enum unit unit; /* that takes most of the pool's time, which may not be the one that waits */
    struct unit_timing timing;
    int64_t units, busy_cycles, operations;
};

static struct demand measure_demand(const struct sample *sample, enum unit waiting)
{
    struct unit_timing timings[UNIT_COUNT];
    uint32_t units[POOL_COUNT];
    pipeline_timings(sample->facts->machine, timings);
    pipeline_pools(sample->facts->machine, units);
    int64_t cycles[UNIT_COUNT] = {0}, operations[UNIT_COUNT] = {0};
    enum unit most = waiting;
    for (const struct sampled *at = sample->at; at < sample->at + sample->count; at++) {
        if (timings[at->unit].pool != timings[waiting].pool)
            continue;
        operations[at->unit]++;
        cycles[at->unit] += timings[at->unit].unpipelined ? timings[at->unit].latency : 1;
        most = cycles[at->unit] > cycles[most] ? (enum unit)at->unit : most;
    }
    return (struct demand){most, timings[most], units[timings[most].pool], sample_unit_cycles(sample, waiting),
                           operations[most]};
}

static void explain(const struct sample *sample, const struct demand *demand, struct finding *finding)
{
    const char *operations = operations_in_words(demand->unit);
    finding->evidence =
        xformat("%.0f%% of the %s there are %s. The core has %s unit%s for them, busy %.0f%% of the time",
                100 * cell_number(cell_share(demand->operations, sample->count)),
                sample->facts->analysis->info->micro_ops ? "operations" : "instructions", operations,
                count_in_words(demand->units).text, demand->units == 1 ? "" : "s",
                100 * cell_number(cell_share(min_i64(demand->busy_cycles, sample->cycles), sample->cycles)));
    if (demand->timing.unpipelined)
        text_append(&finding->evidence, ", and each operation holds a unit for %d cycles", demand->timing.latency);
    text_append(&finding->evidence, ".");
    finding->remedy = xformat(
        "Use fewer %s: %s.", operations,
        demand->unit == UNIT_DIV || demand->unit == UNIT_SHORT_DIV
            ? "divide by a constant or a power of two, or multiply by a reciprocal that is computed once"
        : demand->timing.unpipelined
            ? "multiply by a reciprocal that is computed once, compare squares, or share one result among several uses"
        : unit_accesses_memory(demand->unit)
            ? "keep values in local variables, and move whole words in place of single bytes"
        : demand->timing.pool == POOL_VECTOR
            ? "use wider vectors, and lay the data out so that it needs no rearranging"
            : "compute shared terms once, and move what does not change out of the loop");
    finding->needs.unit = demand->unit;
    finding->needs.entries = demand->units * demand->busy_cycles / max_i64(sample_fetch_cycles(sample), 1);
}

static void complete(struct sample *sample, const struct demand *demand, struct finding *finding)
{
    explain(sample, demand, finding);
    for (struct sampled *at = sample->at; at < sample->at + sample->count; at++)
        at->removed = at->unit == demand->unit;
    sample_estimate_gain(sample, sample_least_cycles(sample), finding);
}

bool unit_contention_takes(struct window_facts *facts, const struct hotspot *hotspot, struct sample *sample)
{
    for (enum unit unit = 0; facts->known->units && unit < UNIT_COUNT; unit++) {
        struct demand demand = measure_demand(sample, unit);
        if (!demand.timing.unpipelined || 100 * demand.busy_cycles < SATURATED_PERCENT * sample->cycles)
            continue;
        for (const struct sampled *at = sample->at; at < sample->at + sample->count; at++) {
            if (at->unit == demand.unit) {
                complete(sample, &demand,
                         finding_add(facts, MECHANISM_UNIT_CONTENTION, at->pc, at->seq, hotspot->cycles));
                return true;
            }
        }
    }
    return false;
}

/* Without the units, the waits are all that is known: not which operations kept the units busy. */
static void report_waits(struct window_facts *facts, const struct hotspot *hotspot, const struct sample *sample)
{
    enum unit unit = (enum unit)hotspot->top->unit;
    int64_t operations = 0, waited = 0;
    for (int i = 0; i < sample->count; i++) {
        if (sample->at[i].unit != unit)
            continue;
        operations++;
        waited += cycles_between(sample_value(sample, i, INSN_READY), sample_value(sample, i, INSN_ISSUE), 0);
    }
    if (waited < operations || !operations || (!unit_divides(unit) && sample_runs_well(sample)))
        return;
    struct finding *finding = hotspot_finding(facts, MECHANISM_UNIT_CONTENTION, hotspot);
    finding->evidence = xformat("%.0f%% of the %s there are %s, and once its inputs are ready, each waits about %s to "
                                "start. The run does not say which units the core has, or what kept them busy.",
                                100 * cell_number(cell_share(operations, sample->count)),
                                facts->analysis->info->micro_ops ? "operations" : "instructions",
                                operations_in_words(unit), cycles_in_words((double)waited / (double)operations).text);
    finding->remedy =
        xformat("Use fewer %s, or fewer of the slow operations that may share their units.", operations_in_words(unit));
    finding->needs.unit = unit;
}

static void report_demand(struct window_facts *facts, const struct hotspot *hotspot, struct sample *sample)
{
    struct demand demand = measure_demand(sample, (enum unit)hotspot->top->unit);
    if (100 * demand.busy_cycles >= BUSY_PERCENT * sample->hotspot_cycles &&
        (demand.timing.unpipelined || !sample_runs_well(sample))) {
        complete(sample, &demand, hotspot_finding(facts, MECHANISM_UNIT_CONTENTION, hotspot));
    }
}

static void judge(struct window_facts *facts, const struct hotspot *both)
{
    struct hotspot hotspot = *both;
    for (size_t i = 0; i < both->site_count; i++)
        if (both->sites[i]->loss == LOSS_UNIT &&
            (hotspot.top->loss != LOSS_UNIT || both->sites[i]->cycles > hotspot.top->cycles))
            hotspot.top = both->sites[i];
    if (!hotspot_queues(facts, both))
        hotspot.cycles = hotspot_cycles(both, LOSS(LOSS_UNIT));
    if (hotspot.cycles < facts->least_cycles || hotspot.top->unit < 0 || hotspot.top->unit >= UNIT_COUNT)
        return;
    hotspot.place = hotspot.top->call;
    struct sample *sample = sample_take(facts, &hotspot);
    if (facts->known->units)
        report_demand(facts, &hotspot, sample);
    else
        report_waits(facts, &hotspot, sample);
    free(sample);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    bool shown = facts->known->units || mfir_has(facts->analysis->mfir, MFIR_RETIRED, INSN_READY);
    return !shown || hotspots_judge(facts, LOSS(LOSS_UNIT) | LOSS(LOSS_LATENCY), BY_FUNCTION, judge);
}

const struct mechanism unit_contention_mechanism = {&losses_observer, find};
