#include "runner/campaign/estimate.h"
#include "common/alloc.h"
#include "sim/regions/regions.h"
#include <math.h>

/* Generous round figures: they only order the runs and size the disk. */
enum { MFIR_BYTES_AN_INSTRUCTION = 16, RUN_BYTES = 32 << 10, TRACED_RUN_BYTES = 1 << 20 };
enum { DETAILED_A_SECOND = 2000000, SKIPPED_A_SECOND = 300000000, TRACED_SLOWDOWN = 3 };

static double count_of(const json_t *options, const char *key)
{
    return (double)json_get_integer(options, key, 0);
}

double estimate_host_seconds(const json_t *options)
{
    double measured = count_of(options, "instructions");
    if (json_object_get(options, "program") || json_object_get(options, "workload"))
        measured = 100 * (double)json_get_integer(options, "iterations", 128);
    else if (measured == 0)
        measured = count_of(options, "max_cycles");
    double detailed = count_of(options, "warmup") + measured * (options_flag(options, "trace") ? TRACED_SLOWDOWN : 1);
    return detailed / DETAILED_A_SECOND + count_of(options, "skip") / SKIPPED_A_SECOND;
}

static int64_t simulations(const struct planned_run *run)
{
    if (run->kind != RUN_REGIONS)
        return 1 + run->host_warmups + run->repetitions + run->confirm;
    return run->regions ? (int64_t)json_array_size(run->regions)
                        : json_get_integer(run->options, "max_regions", REGIONS_USUAL_MOST);
}

/* 0 where a trace's length is unknown. */
static double disk_bytes(const struct planned_run *run)
{
    double traces = !run->traced ? 0 : run->kind == RUN_REGIONS ? (double)simulations(run) : 1;
    double length = count_of(run->options, "instructions");
    if (traces > 0 && length == 0)
        return 0;
    return (double)simulations(run) * RUN_BYTES + traces * (TRACED_RUN_BYTES + length * MFIR_BYTES_AN_INSTRUCTION);
}

int64_t estimate_disk_bytes(const struct plan *plan)
{
    double bytes = 0;
    for (size_t i = 0; i < plan->run_count; i++)
        bytes += disk_bytes(&plan->runs[i]);
    return (int64_t)fmin(bytes, 0x1p62);
}

struct table *estimate_table(const struct plan *plan)
{
    static const struct table_column columns[] = {
        {"benchmark", CELL_TEXT, "the benchmark"},
        {"machine", CELL_TEXT, "the machine"},
        {"run_id", CELL_TEXT, "the hash of the inputs"},
        {"simulations", CELL_INTEGER, "at most, with regions, repeats and confirmations"},
        {"traced", CELL_TEXT, "yes or no"},
        {"disk_mib", CELL_INTEGER, "an estimate; null where the trace's length is unknown"},
    };
    struct table *table = table_create(columns, COUNT_OF(columns));
    size_t unknown = 0;
    for (size_t i = 0; i < plan->run_count; i++) {
        const struct planned_run *run = &plan->runs[i];
        double mib = ceil(disk_bytes(run) / 0x1p20);
        unknown += mib == 0;
        TABLE_ROW(table, cell_text(run->benchmark), cell_text(run->machine), cell_text(run->run_id),
                  cell_integer(simulations(run)), cell_text(run->traced ? "yes" : "no"),
                  mib > 0 ? cell_integer((int64_t)mib) : cell_null());
    }
    table_note(table, "%s: %zu x %zu = %zu runs (benchmarks x machines), about %.0f MiB on disk", plan->campaign->name,
               plan->campaign->benchmarks.count, plan->campaign->machines.count, plan->run_count,
               ceil((double)estimate_disk_bytes(plan) / 0x1p20));
    if (unknown)
        table_note(table, "traces of unknown length (%zu) add about %d bytes for each instruction", unknown,
                   MFIR_BYTES_AN_INSTRUCTION);
    return table;
}
