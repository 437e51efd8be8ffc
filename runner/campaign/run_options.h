/* The options of one run of a campaign: the campaign's own keys, and those of `sim`. */
#ifndef RUNNER_CAMPAIGN_RUN_OPTIONS_H
#define RUNNER_CAMPAIGN_RUN_OPTIONS_H

#include "reduce/summary/record.h"
#include "sim/driver/driver.h"

/* The members after `values` are those that the runner itself acts on. A count that is not given is 0 or its default.
 */
struct run_options {
    json_t *values; /* all of them, as common/options.h has them */
    struct run_budget budget;

    int64_t skip, warmup, instructions;
    int64_t warm; /* INT64_MAX for all; for auto, the least that it can mean */
    const char *skip_to, *start_pc, *stop_pc;
    const char *regions; /* "auto", a path, or null */
    int64_t max_regions;
    int64_t host_warmups, repetitions, confirm;

    const char *workload, *recording, *period;
    int64_t program, iterations;

    bool trace, trace_cycles;
    const char *queue;
    json_t *domains;

    json_t *command, *record, *files, *env, *set;
    const char *stdin_path, *expect_stdout;
    int64_t expect_exit;
};

/* Takes `values`. */
struct run_options run_options_create(json_t *values);
void run_options_release(struct run_options *options);

bool run_options_picks_regions(const struct run_options *options);
/* Checks them as `sim` would. The cache must outlive the plan. */
struct run_plan *run_options_resolve(const struct run_options *options, struct input_cache *cache, struct error *err);

#endif
