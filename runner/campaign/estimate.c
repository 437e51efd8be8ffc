#include "runner/campaign/estimate.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/driver/fast_forward.h"
#include "sim/driver/inputs.h"
#include <math.h>

/* Generous round figures: they only order the runs and size the disk. */
enum { MFIR_BYTES_AN_INSTRUCTION = 32, RUN_BYTES = 32 << 10, TRACED_RUN_BYTES = 1 << 20 };
enum { RECORDING_BYTES_AN_INSTRUCTION = 2 };
enum { DETAILED_A_SECOND = 2000000, WARMED_A_SECOND = 30000000, SKIPPED_A_SECOND = 300000000, TRACED_SLOWDOWN = 3 };

/* A generated kernel's pass, or a fixed program, and the passes of one that states none. */
enum { PASS_INSTRUCTIONS = 100, USUAL_PASSES = 128 };

double estimate_host_seconds(const struct run_options *options)
{
    double measured = (double)options->instructions;
    if (options->program || options->workload)
        measured = PASS_INSTRUCTIONS * (double)(options->iterations ? options->iterations : USUAL_PASSES);
    else if (measured == 0)
        measured = (double)options->budget.limits[LIMIT_CYCLES];
    double detailed = (double)options->warmup + measured * (options->trace ? TRACED_SLOWDOWN : 1);
    /* How far it is to a symbol or a region is not known yet. */
    bool warms_in_full = (options->skip_to || options->regions) && options->warm != INT64_MAX;
    double warmed = (double)(warms_in_full ? options->warm : min_i64(options->warm, options->skip));
    return detailed / DETAILED_A_SECOND + warmed / WARMED_A_SECOND + (double)options->skip / SKIPPED_A_SECOND;
}

static bool has_regions(const struct planned_run *run)
{
    return run->kind != RUN_EXTERNAL && run->options.regions;
}

static int64_t windows(const struct planned_run *run)
{
    if (!has_regions(run))
        return 1;
    return run->regions ? (int64_t)json_array_size(run->regions) : run->options.max_regions;
}

/* A single window confirms its suggestions as well as its fixes. */
static int64_t simulations(const struct planned_run *run)
{
    int64_t changes = run->entry.confirm * (has_regions(run) ? 1 : 2);
    return windows(run) * (1 + changes) + run->entry.host_warmups + run->entry.repetitions;
}

/* 0 where a trace's length is unknown. */
static double disk_bytes(const struct planned_run *run)
{
    double traces = run->entry.traced ? (double)windows(run) : 0;
    double length = (double)run->options.instructions;
    if (traces > 0 && length == 0)
        return 0;
    return (double)simulations(run) * RUN_BYTES + traces * (TRACED_RUN_BYTES + length * MFIR_BYTES_AN_INSTRUCTION);
}

/* The copies of a run's input files, which last as long as it runs. */
static double largest_staged_bytes(const struct plan *plan)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < plan->run_count; i++)
        largest = max_u64(largest, input_staged_bytes(plan->cache, plan->runs[i].options.files));
    return (double)largest;
}

/* 0 where it keeps all of a program, whose length is unknown. */
static double recording_bytes(const struct run_options *options)
{
    bool automatic = run_options_picks_regions(options);
    if (!options->instructions || options->start_pc || (options->regions && !automatic))
        return 0;
    int64_t warm = automatic && !json_object_get(options->values, "warm") ? WARM_AUTO_LEAST : options->warm;
    double lead = (double)(automatic || options->skip_to ? warm : min_i64(warm, options->skip));
    double kept = (automatic ? (double)options->max_regions : 1) *
                  (lead + (double)options->warmup + (double)options->instructions);
    return lead < 0x1p62 ? kept * RECORDING_BYTES_AN_INSTRUCTION : 0;
}

static void note_recordings(const struct plan *plan, struct table *table)
{
    size_t left = 0, unknown = 0;
    for (size_t i = 0; i < plan->command_count; i++) {
        left += !plan->commands[i]->is_sound;
        unknown += !plan->commands[i]->is_sound && recording_bytes(&plan->commands[i]->options) == 0;
    }
    if (left)
        table_note(table, "commands to record first: %zu; a run's id is known only then", left);
    if (unknown)
        table_note(table, "recordings of unknown length (%zu) add up to about %d bytes for each instruction", unknown,
                   RECORDING_BYTES_AN_INSTRUCTION);
}

int64_t estimate_disk_bytes(const struct plan *plan, int tasks)
{
    double bytes = fmin(tasks, (double)plan->run_count) * largest_staged_bytes(plan);
    for (size_t i = 0; i < plan->run_count; i++)
        bytes += disk_bytes(&plan->runs[i]);
    for (size_t i = 0; i < plan->command_count; i++)
        bytes += recording_bytes(&plan->commands[i]->options);
    return (int64_t)fmin(bytes, 0x1p62);
}

struct table *estimate_table(const struct plan *plan)
{
    static const struct table_column columns[] = {
        {"benchmark", CELL_TEXT, "the benchmark"},
        {"machine", CELL_TEXT, "the machine"},
        {"run_id", CELL_TEXT, "the hash of the inputs; null until its command has been recorded"},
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
        TABLE_ROW(table, cell_text(run->entry.benchmark), cell_text(run->entry.machine),
                  cell_text(run->kind == RUN_UNRECORDED ? NULL : run->run_id), cell_integer(simulations(run)),
                  cell_text(run->entry.traced ? "yes" : "no"), mib > 0 ? cell_integer((int64_t)mib) : cell_null());
    }
    table_note(table, "%s: %zu x %zu = %zu runs (benchmarks x machines), about %.0f MiB on disk", plan->campaign->name,
               plan->campaign->benchmarks.count, plan->campaign->machines.count, plan->run_count,
               ceil((double)estimate_disk_bytes(plan, 0) / 0x1p20));
    if (unknown)
        table_note(table, "traces of unknown length (%zu) add up to about %d bytes for each instruction", unknown,
                   MFIR_BYTES_AN_INSTRUCTION);
    note_recordings(plan, table);
    if (largest_staged_bytes(plan) > 0)
        table_note(table, "while it runs, each task also needs up to %.0f MiB for copies of its files",
                   ceil(largest_staged_bytes(plan) / 0x1p20));
    return table;
}
