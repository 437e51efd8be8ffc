/* A plan as RESULTS/campaign.json records it. */
#include "common/embedded.h"
#include "reduce/summary/results.h"
#include "runner/campaign/plan.h"

/* `stride` leads from one entry's first run to the next one's. */
static json_t *describe_list(const struct plan *plan, const struct campaign_list *list, size_t stride)
{
    json_t *entries = json_array();
    bool machines = list == &plan->campaign->machines;
    for (size_t i = 0; i < list->count; i++) {
        const struct planned_run *first = &plan->runs[i * stride];
        json_array_append_new(entries, json_pack("{ss sO sO}", "name", list->entries[i].name, "options",
                                                 list->entries[i].options, machines ? "settings" : "inputs",
                                                 machines ? first->settings : first->inputs));
    }
    return entries;
}

json_t *plan_run_to_json(const struct planned_run *run)
{
    return json_pack("{ss ss ss sb sI sI sI}", "benchmark", run->benchmark, "machine", run->machine, "run_id",
                     run->run_id, "traced", run->traced, "host_warmups", (json_int_t)run->host_warmups, "repetitions",
                     (json_int_t)run->repetitions, "confirm", (json_int_t)run->confirm);
}

json_t *plan_to_json(const struct plan *plan)
{
    const struct campaign *campaign = plan->campaign;
    json_t *runs = json_array();
    for (size_t i = 0; i < plan->run_count; i++)
        json_array_append_new(runs, plan_run_to_json(&plan->runs[i]));
    return json_pack("{ss ss ss s{ss ss ss} ss sO sO so so so}", "schema", CAMPAIGN_SCHEMA, "name", campaign->name,
                     "baseline", campaign->baseline, "microflow", "version", microflow_version, "simulator_source_hash",
                     simulator_source_hash, "analysis_source_hash", analysis_source_hash, "source_directory",
                     campaign->directory, "source", campaign->source, "shared", campaign->shared, "benchmarks",
                     describe_list(plan, &campaign->benchmarks, campaign->machines.count), "machines",
                     describe_list(plan, &campaign->machines, 1), "runs", runs);
}
