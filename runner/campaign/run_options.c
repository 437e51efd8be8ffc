#include "runner/campaign/run_options.h"
#include "common/alloc.h"
#include "common/number.h"
#include "runner/campaign/keys.h"
#include "sim/driver/fast_forward.h"
#include "sim/regions/regions.h"
#include <string.h>

#define OPTION(member) FIELD(struct run_options, member)

static const struct field fields[] = {
    RUN_BUDGET_FIELDS(struct run_options, NULL),
    OPTION(skip),
    OPTION(skip_to),
    OPTION(warmup),
    OPTION(instructions),
    OPTION(start_pc),
    OPTION(stop_pc),
    OPTION(regions),
    OPTION(max_regions),
    OPTION(host_warmups),
    OPTION(repetitions),
    OPTION(confirm),
    OPTION(workload),
    OPTION(recording),
    OPTION(period),
    OPTION(program),
    OPTION(iterations),
    OPTION(trace),
    OPTION(trace_cycles),
    OPTION(queue),
    OPTION(domains),
    OPTION(command),
    OPTION(record),
    OPTION(files),
    OPTION(env),
    OPTION(set),
    FIELD_AT(struct run_options, NULL, "stdin", stdin_path),
    OPTION(expect_stdout),
    OPTION(expect_exit),
    {0},
};

/* Resolving the options refuses what is not a count. */
static int64_t read_warm(const json_t *values)
{
    uint64_t count = 0;
    struct error ignored;
    fast_forward_parse_warm(json_get_text(values, "warm", "0"), WARM_AUTO_LEAST, &count, &ignored);
    return (int64_t)min_u64(count, INT64_MAX);
}

struct run_options run_options_create(json_t *values)
{
    struct run_options options = {.values = values, .warm = read_warm(values)};
    fields_read(fields, values, &options);
    int64_t *counts[] = {&options.skip,         &options.warmup,      &options.instructions,
                         &options.host_warmups, &options.repetitions, &options.confirm,
                         &options.program,      &options.iterations,  &options.expect_exit};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (*counts[i] == FIELD_ABSENT)
            *counts[i] = 0;
    if (options.max_regions == FIELD_ABSENT)
        options.max_regions = REGIONS_USUAL_MOST;
    return options;
}

void run_options_release(struct run_options *options)
{
    fields_release(fields, options);
    json_decref(options->values);
    options->values = NULL;
}

bool run_options_picks_regions(const struct run_options *options)
{
    return options->regions && !strcmp(options->regions, "auto");
}

struct run_plan *run_options_resolve(const struct run_options *options, struct input_cache *cache, struct error *err)
{
    json_t *given = campaign_sim_options(options->values);
    struct run_plan *plan = driver_resolve(given, cache, err);
    json_decref(given);
    return plan;
}
