#include "runner/campaign/plan.h"
#include "common/alloc.h"
#include "runner/campaign/external.h"
#include "runner/campaign/keys.h"
#include "runner/process/host.h"
#include "sim/driver/inputs.h"
#include "sim/regions/regions.h"
#include <stdlib.h>
#include <string.h>

static bool has(const struct planned_run *run, const char *key)
{
    return json_object_get(run->options, key) != NULL;
}

static bool check_regions(const struct planned_run *run, const struct run_plan *resolved, struct error *err)
{
    static const char *const excluded[] = {"skip", "start_pc", "stop_pc"};
    if (!has(run, "instructions"))
        return error_set(err, "regions need \"instructions\", the length of one region");
    for (size_t i = 0; i < COUNT_OF(excluded); i++)
        if (has(run, excluded[i]))
            return error_set(err, "%s cannot go with regions, which choose their own windows", excluded[i]);
    if (!*resolved->program_id && !has(run, "champsim"))
        return error_set(err, "regions need a Linux program or a ChampSim trace");
    return true;
}

static bool add_regions(struct planned_run *run, const struct run_plan *resolved, struct error *err)
{
    const char *source = json_get_text(run->options, "regions", "");
    bool automatic = !strcmp(source, "auto");
    if (!check_regions(run, resolved, err))
        return false;
    if (automatic && !*resolved->program_id)
        return error_set(err, "automatic regions need a Linux program; give a trace its .simpoints file");
    if (!automatic && !(run->regions = regions_read_simpoints(source, err)))
        return false;
    int64_t length = json_get_integer(run->options, "instructions", 1);
    for (size_t i = 0; i < json_array_size(run->regions); i++)
        if (json_get_integer(json_array_get(run->regions, i), "interval", 0) >= INT64_MAX / length)
            return error_set(err, "%s: a region starts after more instructions than can be counted", source);
    json_t *choice = automatic ? json_integer(json_get_integer(run->options, "max_regions", REGIONS_USUAL_MOST))
                               : json_incref(run->regions);
    run->kind = RUN_REGIONS;
    input_identify(run->run_id, json_pack("[sO]", resolved->run_id, choice));
    if (*resolved->program_id)
        input_identify(run->program_id,
                       json_pack("[sOIOII]", resolved->program_id, resolved->inputs,
                                 (json_int_t)json_get_integer(run->options, "expect_exit", 0), choice,
                                 (json_int_t)length, (json_int_t)json_get_integer(run->options, "warmup", 0)));
    json_decref(choice);
    return true;
}

static bool adopt(struct planned_run *run, const struct run_plan *resolved, struct error *err)
{
    bool in_order = strcmp(resolved->clock_basis, "declared") != 0;
    if (in_order && !has(run, "period"))
        return error_set(err, "an in-order machine must state its \"period\": \"auto\", or a number of ticks");
    if (resolved->below_safe_period)
        return error_set(err, "the period is below the core's safe period, which 'microflow clock' shows");
    memcpy(run->run_id, resolved->run_id, sizeof run->run_id);
    run->inputs = json_incref(resolved->inputs);
    run->settings = json_incref(resolved->machine);
    run->certificate = in_order ? json_incref(resolved->clock) : NULL;
    run->traced = options_flag(run->options, "trace");
    if (has(run, "regions"))
        return add_regions(run, resolved, err);
    int64_t skip = json_get_integer(run->options, "skip", 0);
    if (*resolved->program_id && skip >= PLAN_CHECKPOINT_SKIP)
        input_identify(run->program_id, json_pack("[sI]", resolved->program_id, (json_int_t)skip));
    return true;
}

static bool resolve_ours(struct plan *plan, struct planned_run *run, struct error *err)
{
    json_object_update_missing_new(run->options, json_pack("{si}", "allocation_limit_mib", PLAN_USUAL_ALLOCATION_MIB));
    json_t *options = campaign_sim_options(run->options);
    struct run_plan *resolved = driver_resolve(options, plan->cache, err);
    bool ok = resolved && adopt(run, resolved, err);
    run_plan_destroy(resolved);
    json_decref(options);
    return ok;
}

static bool resolve_external(struct plan *plan, struct planned_run *run, struct error *err)
{
    run->kind = RUN_EXTERNAL;
    run->traced = true;
    run->settings = json_pack("{sO}", "command", json_object_get(run->options, "command"));
    run->inputs = external_identify(run->options, plan->cache, err);
    if (run->inputs)
        input_identify(run->run_id, json_incref(run->inputs));
    return run->inputs;
}

static bool add_extras(struct planned_run *run, struct error *err)
{
    run->host_warmups = json_get_integer(run->options, "host_warmups", 0);
    run->repetitions = json_get_integer(run->options, "repetitions", 0);
    if (run->kind != RUN_SIMULATED && run->host_warmups + run->repetitions)
        return error_set(err, "repetitions and host warm-ups cannot go with regions or an external command");
    /* Changes are suggested only for one window on the out-of-order core; a campaign may hold other runs too. */
    if (run->kind == RUN_SIMULATED && !run->certificate)
        run->confirm = json_get_integer(run->options, "confirm", 0);
    return !run->confirm || run->traced || error_set(err, "confirm needs \"trace\": true, to have changes to suggest");
}

static bool add_run(struct plan *plan, size_t benchmark, size_t machine, struct error *err)
{
    const struct campaign *campaign = plan->campaign;
    struct planned_run *run = &plan->runs[plan->run_count++];
    run->benchmark = campaign->benchmarks.entries[benchmark].name;
    run->machine = campaign->machines.entries[machine].name;
    run->benchmark_index = benchmark;
    run->options = campaign_run_options(campaign, benchmark, machine, err);
    run->reserved_mib = json_get_integer(run->options, "allocation_limit_mib", 0);
    if (run->options)
        json_object_update_missing_new(run->options, json_pack("{si}", "max_output_mib", PLAN_USUAL_OUTPUT_MIB));
    bool ok = run->options && (has(run, "command") ? resolve_external(plan, run, err) : resolve_ours(plan, run, err));
    return (ok && add_extras(run, err)) || campaign_blame_run(campaign, benchmark, machine, err);
}

struct plan *plan_load(const char *campaign_path, struct error *err)
{
    struct campaign *campaign = campaign_load(campaign_path, err);
    if (!campaign)
        return NULL;
    size_t machines = campaign->machines.count, count = campaign->benchmarks.count * machines;
    struct plan *plan = xmalloc(sizeof *plan);
    *plan = (struct plan){campaign, input_cache_create(), xcalloc(count, sizeof *plan->runs), 0};
    for (size_t i = 0; i < count; i++) {
        bool going = !host_stop_requested() || error_system(err, ERROR_IO, 0, "stopped while checking the inputs");
        if (!going || !add_run(plan, i / machines, i % machines, err)) {
            plan_destroy(plan);
            return NULL;
        }
    }
    return plan;
}

void plan_destroy(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->run_count; i++) {
        json_decref(plan->runs[i].options);
        json_decref(plan->runs[i].inputs);
        json_decref(plan->runs[i].settings);
        json_decref(plan->runs[i].certificate);
        json_decref(plan->runs[i].regions);
    }
    input_cache_destroy(plan->cache);
    campaign_destroy(plan->campaign);
    free(plan->runs);
    free(plan);
}
