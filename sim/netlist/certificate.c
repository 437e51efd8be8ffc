#include "sim/netlist/certificate.h"

#include "common/alloc.h"
#include "common/json.h"
#include "sim/netlist/core.h"
#include "sim/netlist/timing.h"

static const struct {
    const char *name, *status;
} constraints[] = {
    [CONSTRAINT_SETUP] = {"setup", "safe-under-contracts"},
    [CONSTRAINT_PULSE_WIDTH] = {"pulse-width", "safe-under-contracts"},
    [CONSTRAINT_HOLD] = {"hold", "timing-violation"},
    [CONSTRAINT_LOOP] = {"combinational-loop", "unknown"},
    [CONSTRAINT_OPEN_NET] = {"open-net", "unknown"},
    [CONSTRAINT_NO_CONTRACT] = {"missing-contract", "unknown"},
};

static json_t *describe_machine(const struct inorder_config *config)
{
    bool predicts = inorder_core_traits[config->core].predicts;
    return json_pack("{ss ss? so ss ss}", "core", inorder_core_words.names[config->core], "predictor",
                     predicts ? inorder_predictor_words.names[config->predictor] : NULL, "predictor_entries",
                     predicts ? json_integer(config->predictor_entries) : json_null(), "memory",
                     technology_words.names[config->instruction_memory], "data_memory",
                     technology_words.names[config->data_memory]);
}

static json_t *list_assumptions(const struct inorder_config *config)
{
    json_t *list = json_pack(
        "[ssssss]", "A tick is abstract time, not that of any process.",
        "There is one ideal clock, high for half of its period, with no skew or jitter.",
        "A gate's delay is fixed, whatever its load, and wires have none.",
        "The compact flip-flops, register file and memories keep the contracts in the manifest.",
        "Flip-flops on the same clock drive the core's inputs and capture its outputs; reset settles before the run.",
        "Every structural path counts, whether or not a program can exercise it.");
    const enum technology memories[] = {config->instruction_memory, config->data_memory};
    for (size_t i = 0; i < COUNT_OF(memories); i++)
        if (technology_traits[memories[i]].delayed)
            json_array_append_new(list, json_sprintf("The %s %s memory is certified up to its registered port; the "
                                                     "device and sequencer behind it are not analysed.",
                                                     technology_words.names[memories[i]], i ? "data" : "instruction"));
    return list;
}

static json_t *describe_step(const struct netlist *n, const struct timing_step *step, unsigned previous_ticks)
{
    const struct net *net = &n->nets[step->net];
    const struct gate *gate = net->driver == DRIVER_GATE ? &n->gates[net->index] : NULL;
    static const char *const cell_types[] = {
        [CELL_REGISTER] = "flip-flop", [CELL_STORAGE] = "storage", [CELL_BOUNDARY] = "input"};
    char pin[NAME_LIMIT];
    netlist_driver_name(n, step->net, pin);
    return json_pack("{ss ss ss si si}", "pin", pin, "component",
                     n->components[gate ? gate->component : n->cells[net->index].component].name, "type",
                     gate ? gate_types[gate->kind].name : cell_types[n->cells[net->index].kind], "delay_ticks",
                     (int)(step->arrival_ticks - previous_ticks), "arrival_ticks", (int)step->arrival_ticks);
}

static json_t *describe_path(const struct netlist *n, const struct timing *timing)
{
    if (!timing->path_length)
        return json_null();
    json_t *steps = json_array();
    unsigned arrival_ticks = 0;
    for (size_t i = 0; i < timing->path_length; i++) {
        json_array_append_new(steps, describe_step(n, &timing->path[i], arrival_ticks));
        arrival_ticks = timing->path[i].arrival_ticks;
    }
    return json_pack("{sO ss si si so}", "from", json_object_get(json_array_get(steps, 0), "pin"), "to",
                     timing->endpoint, "arrival_ticks", (int)arrival_ticks, "setup_ticks", (int)timing->setup_ticks,
                     "steps", steps);
}

static json_t *describe_contract(const struct contract *c)
{
    if (!c)
        return json_null();
    return json_pack("{si si si si si}", "setup_ticks", (int)c->setup, "hold_ticks", (int)c->hold, "pulse_width_ticks",
                     (int)c->pulse_width, "earliest_output_ticks", (int)c->earliest, "latest_output_ticks",
                     (int)c->latest);
}

static json_t *describe_component(const struct netlist *n, size_t component)
{
    int gates = 0, flip_flops = 0;
    const struct compact_cell *timed = NULL;
    for (size_t i = 0; i < n->gate_count; i++)
        gates += n->gates[i].component == component;
    for (const struct compact_cell *cell = n->cells; cell < n->cells + n->cell_count; cell++) {
        if (cell->component != component)
            continue;
        if (!timed || !cell->contract)
            timed = cell;
        flip_flops += cell->kind == CELL_REGISTER ? (int)cell->pins[REGISTER_Q].bus.width : 0;
    }
    return json_pack("{ss ss si si so*}", "name", n->components[component].name, "implementation",
                     n->components[component].implementation, "gates", gates, "flip_flops", flip_flops, "contract",
                     timed ? describe_contract(timed->contract) : NULL);
}

static json_t *describe_manifest(const struct netlist *n)
{
    json_t *components = json_array(), *delays = json_object();
    json_int_t flip_flops = 0;
    for (size_t i = 0; i < n->component_count; i++) {
        json_array_append_new(components, describe_component(n, i));
        flip_flops += json_get_integer(json_array_get(components, i), "flip_flops", 0);
    }
    for (size_t kind = 0; kind < GATE_KIND_COUNT; kind++)
        json_object_set_new(delays, gate_types[kind].name, json_integer(gate_types[kind].delay_ticks));
    char hash[NETLIST_HASH_LIMIT];
    netlist_hash(n, hash);
    return json_pack("{ss sI sI so so}", "netlist_hash", hash, "gates", (json_int_t)n->gate_count, "flip_flops",
                     flip_flops, "gate_delay_ticks", delays, "components", components);
}

/* Every certificate has every key. */
static json_t *unknown_certificate(json_t *machine, const char *constraint, json_t *assumptions)
{
    return json_pack("{ss so ss sn ss sn sn sn sn so sn}", "schema", CERTIFICATE_SCHEMA, "machine", machine, "status",
                     "unknown", "safe_period_ticks", "limiting_constraint", constraint, "limited_at",
                     "hold_slack_ticks", "pulse_width_ticks", "critical_path", "assumptions", assumptions, "manifest");
}

json_t *certificate_of_netlist(const struct netlist *n, const struct inorder_config *config)
{
    struct timing timing;
    timing_analyze(n, &timing);
    json_t *out =
        unknown_certificate(describe_machine(config), constraints[timing.limit].name, list_assumptions(config));
    json_object_set_new(out, "status", json_string(constraints[timing.limit].status));
    json_object_set_new(out, "limited_at", json_string(timing.limited_at));
    if (timing.safe_period_ticks)
        json_object_set_new(out, "safe_period_ticks", json_integer(timing.safe_period_ticks));
    if (timing.path_length) {
        json_object_set_new(out, "hold_slack_ticks", json_integer(timing.hold_slack_ticks));
        json_object_set_new(out, "pulse_width_ticks", json_integer(timing.pulse_width_ticks));
    }
    json_object_set_new(out, "critical_path", describe_path(n, &timing));
    json_object_set_new(out, "manifest", describe_manifest(n));
    timing_release(&timing);
    return out;
}

json_t *certificate_create(const struct inorder_config *config)
{
    struct netlist *n = core_netlist(config);
    json_t *certificate = certificate_of_netlist(n, config);
    netlist_destroy(n);
    return certificate;
}

json_t *certificate_without_netlist(const char *core)
{
    return unknown_certificate(json_pack("{ss}", "core", core), "no-netlist",
                               json_pack("[s]", "The core has no netlist: its frequency is declared, not proven."));
}

uint32_t certificate_safe_period(const json_t *certificate)
{
    return (uint32_t)json_get_integer(certificate, "safe_period_ticks", 0);
}

void certificate_judge_period(json_t *certificate, uint32_t period_ticks)
{
    json_object_set_new(certificate, "period_ticks", json_integer(period_ticks));
    if (period_ticks < certificate_safe_period(certificate))
        json_object_set_new(certificate, "status", json_string("timing-violation"));
}
