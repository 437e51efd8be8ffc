/* The core's part of a plan: its settings and its clock. */
#include "sim/driver/inputs.h"
#include "sim/driver/setup.h"
#include "sim/netlist/certificate.h"

static bool resolve_out_of_order(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    if (!plan_has(plan, "machine"))
        json_object_set_new(plan->options, "machine", json_string(MACHINE_DEFAULT_PRESET));
    const struct input_machine *known =
        input_machine(cache, json_object_get(plan->options, "machine"), json_object_get(plan->options, "set"), err);
    if (!known)
        return false;
    plan->setup->machine = known->machine;
    plan->machine = json_incref(known->settings);
    plan->clock_basis = "declared";
    plan->clock = certificate_without_netlist("ooo");
    json_object_set_new(plan->clock, "declared_frequency_mhz", json_integer(known->machine.core.frequency_mhz));
    return true;
}

static bool resolve_period(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    struct inorder_config *config = &plan->setup->config;
    plan->clock = json_copy(input_certificate(cache, config));
    uint32_t safe = certificate_safe_period(plan->clock);
    plan->clock_basis = config->period_ticks == PERIOD_AUTO ? "certified" : "explicit";
    if (config->period_ticks == PERIOD_AUTO && !(config->period_ticks = safe))
        return error_set(err, "this core has no certified period; 'microflow clock' says why");
    certificate_judge_period(plan->clock, config->period_ticks);
    plan->below_safe_period = config->period_ticks < safe;
    if (plan->below_safe_period && config->fidelity != FIDELITY_REFERENCE)
        return error_set(err,
                         "--period %u is below this core's safe period of %u ticks; only 'sim --fidelity reference' "
                         "accepts that, since only the netlist can show what goes wrong",
                         config->period_ticks, safe);
    return true;
}

static bool resolve_in_order(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    struct inorder_config *config = &plan->setup->config;
    if (!inorder_config_choose(config, plan->options, err))
        return false;
    json_t *period = config->period_ticks ? json_sprintf("%u", config->period_ticks) : json_string("auto");
    plan->machine =
        json_pack("{ss ss ss ss so}", "core", plan_text(plan, "core"), "fidelity",
                  fidelity_words.names[config->fidelity], "memory", technology_words.names[config->instruction_memory],
                  "data_memory", technology_words.names[config->data_memory], "period", period);
    if (config->core == CORE_ADVANCED) {
        json_object_set_new(plan->machine, "predictor", json_string(inorder_predictor_words.names[config->predictor]));
        json_object_set_new(plan->machine, "predictor_entries", json_sprintf("%u", config->predictor_entries));
    }
    json_object_update(plan->options, plan->machine);
    return resolve_period(plan, cache, err);
}

bool resolve_core(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    return plan->in_order ? resolve_in_order(plan, cache, err) : resolve_out_of_order(plan, cache, err);
}
