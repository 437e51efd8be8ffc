/* Compiles an event's rules from JSON. Whatever can be checked before the first event is checked here. */
#include "common/alloc.h"
#include "common/json.h"
#include "common/suggest.h"
#include "tracer/domain.h"
#include <string.h>

#define HANDLE_MEMBERS "op", "handle", "generation", "optional"

static const struct {
    const char *name;
    const char *flow_member;
    const char *members[12];
} forms[RULE_COUNT] = {
    [RULE_ALLOC] = {"alloc", NULL, {HANDLE_MEMBERS, "kind", "serial"}},
    [RULE_SPAWN] = {"spawn", "parent", {HANDLE_MEMBERS, "kind", "serial", "parent"}},
    [RULE_LOOKUP] = {"lookup", "flow", {HANDLE_MEMBERS, "kind", "flow"}},
    [RULE_LINK] = {"link", NULL, {HANDLE_MEMBERS}},
    [RULE_FREE] = {"free", NULL, {HANDLE_MEMBERS, "kind"}},
    [RULE_KEEP] = {"keep", NULL, {"op", "parameters"}},
    [RULE_DEPENDS] = {"depends", "flow", {HANDLE_MEMBERS, "kind", "flow", "edge", "binding", "into", "binding_into"}},
    [RULE_ALLOC_SHARED] = {"alloc_shared", "tenant", {HANDLE_MEMBERS, "kind", "serial", "tenant"}},
    [RULE_JOIN_SHARED] = {"join_shared", "tenant", {HANDLE_MEMBERS, "kind", "tenant"}},
    [RULE_RELEASE_SHARED] = {"release_shared", NULL, {HANDLE_MEMBERS, "kind"}},
};

struct compiling {
    struct trace_domains *domains;
    struct trace_event *event;
    const json_t *json;
    struct trace_rule *rule;
    bool has_flow;
    struct error *err;
};

const char *trace_op_name(enum trace_op op)
{
    return forms[op].name;
}

static bool find_parameter(struct compiling *c, const json_t *value, const char *member, int *parameter)
{
    const char *name = json_string_value(value);
    if (!name)
        return error_set(c->err, "'%s' must name a parameter", member);
    *parameter = trace_field_find(&c->event->parameters, name);
    return *parameter >= 0 || error_set(c->err, "'%s' names '%s', which is not a parameter", member, name);
}

static bool read_parameter(struct compiling *c, const char *member, int *parameter)
{
    const json_t *value = member ? json_object_get(c->json, member) : NULL;
    *parameter = -1;
    return !value || find_parameter(c, value, member, parameter);
}

static bool read_kind(struct compiling *c, bool shared)
{
    const char *name = json_get_text(c->json, "kind", NULL);
    if (!name)
        return error_set(c->err, "it needs a 'kind'");
    c->rule->kind = trace_kind_find(c->domains, name);
    if (c->rule->kind < 0 || c->domains->kinds[c->rule->kind].shared != shared)
        return error_set(c->err, "'%s' is not among the '%s' of an open domain", name, shared ? "resources" : "flows");
    return true;
}

static bool need_handle(struct compiling *c)
{
    return c->rule->handle >= 0 || error_set(c->err, "it needs a 'handle'");
}

static bool need_record(struct compiling *c)
{
    return c->event->flow_kind >= 0 ||
           error_set(c->err, "it needs a live flow: put an alloc, a spawn or the lookup of a handle before it");
}

/* The place of a value among those kept for the event's kind of flow; -1 on error. */
static int kept_slot(struct compiling *c, struct trace_field value)
{
    if (!value.name) {
        error_format(c->err, ERROR_INPUT, 0, "'into' and 'binding_into' must name values, as strings");
        return -1;
    }
    struct trace_kind *kind = &c->domains->kinds[c->event->flow_kind];
    int slot = trace_field_find(&kind->kept, value.name);
    if (slot >= 0) {
        const struct trace_field *other = &kind->kept.field[slot];
        if (other->type == value.type && (!value.words || json_equal(other->words, value.words)))
            return slot;
        error_format(c->err, ERROR_INPUT, 0, "another event keeps '%s' with another type", value.name);
        return -1;
    }
    if (kind->kept.count == TRACE_MAX_FIELDS) {
        error_format(c->err, ERROR_INPUT, 0, "more than the limit of %d kept values", TRACE_MAX_FIELDS);
        return -1;
    }
    kind->kept.field[kind->kept.count] = value;
    return kind->kept.count++;
}

static int flow_slot(struct compiling *c, const char *name)
{
    return kept_slot(c, (struct trace_field){.name = name, .type = TRACE_FLOW});
}

static bool keep_parameter(struct compiling *c, int parameter)
{
    struct trace_field value = c->event->parameters.field[parameter];
    value.name = trace_column_name(c->event, value.name, value.name);
    if (!value.name || value.type == TRACE_HANDLE)
        return true;
    int slot = kept_slot(c, value);
    c->rule->from[c->rule->count] = (uint8_t)parameter;
    c->rule->to[c->rule->count++] = (uint8_t)slot;
    return slot >= 0;
}

static bool check_list(struct compiling *c, const json_t *list, const char *member)
{
    return !list || (json_is_array(list) && json_array_size(list) <= TRACE_MAX_FIELDS) ||
           error_set(c->err, "'%s' must be a list of at most %d names", member, TRACE_MAX_FIELDS);
}

static bool compile_keep(struct compiling *c)
{
    struct trace_event *event = c->event;
    const json_t *chosen = json_object_get(c->json, "parameters");
    if (!need_record(c) || !check_list(c, chosen, "parameters"))
        return false;
    event->written = false;
    const char *name = trace_intern(c->domains, xformat("%s_cycle", event->role ? event->role : event->name));
    name = trace_column_name(event, "cycle", name);
    if (name) {
        c->rule->slot = kept_slot(c, (struct trace_field){.name = name, .type = TRACE_CYCLE});
        if (c->rule->slot < 0)
            return false;
    }
    int count = chosen ? (int)json_array_size(chosen) : event->parameters.count;
    for (int i = 0; i < count; i++) {
        int parameter = i;
        if (chosen && !find_parameter(c, json_array_get(chosen, (size_t)i), "parameters", &parameter))
            return false;
        if (!keep_parameter(c, parameter))
            return false;
    }
    return true;
}

static bool compile_carried_edge(struct compiling *c)
{
    const json_t *into = json_object_get(c->json, "into"), *binding_into = json_object_get(c->json, "binding_into");
    if ((into || binding_into) && (!need_record(c) || !check_list(c, into, "into")))
        return false;
    for (size_t i = 0; i < json_array_size(into); i++) {
        int slot = flow_slot(c, json_string_value(json_array_get(into, i)));
        if (slot < 0)
            return false;
        c->rule->to[c->rule->count++] = (uint8_t)slot;
    }
    if (binding_into)
        c->rule->slot = flow_slot(c, json_string_value(binding_into));
    return !binding_into || c->rule->slot >= 0;
}

/* A flow is given either by its identifier or by a kind and a handle. */
static bool read_flow_or_handle(struct compiling *c)
{
    if (c->rule->flow >= 0)
        return c->rule->handle < 0 || error_set(c->err, "it takes 'flow' or 'handle', not both");
    return read_kind(c, false) && need_handle(c);
}

static bool compile_depends(struct compiling *c)
{
    struct trace_rule *rule = c->rule;
    if (!c->has_flow)
        return error_set(c->err, "the event has no flow yet: put a lookup before it");
    rule->edge = -1;
    for (size_t i = 0; i < json_array_size(c->domains->edge_words); i++)
        if (json_equal(json_array_get(c->domains->edge_words, i), json_object_get(c->json, "edge")))
            rule->edge = (int)i;
    if (rule->edge < 0)
        return error_set(c->err, "'edge' must be register, memory, resource, order, squash or evict");
    const json_t *binding = json_object_get(c->json, "binding");
    rule->always_binding = json_is_true(binding);
    if (!json_is_boolean(binding) && !read_parameter(c, "binding", &rule->binding))
        return false;
    return read_flow_or_handle(c) && compile_carried_edge(c);
}

static bool compile_flow(struct compiling *c)
{
    struct trace_rule *rule = c->rule;
    bool begins = rule->op == RULE_ALLOC || rule->op == RULE_SPAWN;
    if (!(begins ? read_kind(c, false) : read_flow_or_handle(c)))
        return false;
    if (rule->op == RULE_SPAWN && rule->flow < 0 && !c->has_flow)
        return error_set(c->err, "it has no parent: give 'parent', or put a lookup before it");
    c->has_flow = true;
    c->event->flow_kind = rule->kind;
    c->event->carries = rule->op == RULE_FREE || rule->op == RULE_SPAWN || (begins && rule->handle < 0);
    if (rule->op == RULE_SPAWN)
        rule->slot = flow_slot(c, "parent");
    return rule->op != RULE_SPAWN || rule->slot >= 0;
}

static bool compile_rule(struct compiling *c)
{
    const char *name = json_get_text(c->json, "op", "");
    struct suggestion near = {.word = name};
    int op = 0;
    while (op < RULE_COUNT && strcmp(forms[op].name, name) != 0)
        suggestion_offer(&near, forms[op++].name);
    if (op == RULE_COUNT)
        return error_set(c->err, "unknown 'op' '%s'%s", name, suggestion_hint(&near));
    struct trace_rule *rule = c->rule;
    const json_t *optional = json_object_get(c->json, "optional");
    if (optional && !json_is_boolean(optional))
        return error_set(c->err, "'optional' must be true or false");
    *rule = (struct trace_rule){.op = op, .kind = -1, .binding = -1, .slot = -1, .optional = json_is_true(optional)};
    if (!trace_check_members(c->json, forms[op].members, c->err) || !read_parameter(c, "handle", &rule->handle) ||
        !read_parameter(c, "generation", &rule->generation) || !read_parameter(c, "serial", &rule->serial) ||
        !read_parameter(c, forms[op].flow_member, &rule->flow))
        return false;
    switch (rule->op) {
    case RULE_KEEP:
        return compile_keep(c);
    case RULE_DEPENDS:
        return compile_depends(c);
    case RULE_LINK:
        rule->kind = c->event->flow_kind;
        return need_record(c) && need_handle(c);
    case RULE_ALLOC_SHARED:
    case RULE_JOIN_SHARED:
    case RULE_RELEASE_SHARED:
        return read_kind(c, true) && need_handle(c);
    default:
        return compile_flow(c);
    }
}

bool trace_rules_compile(struct trace_domains *domains, struct trace_event *event, const json_t *rules,
                         struct error *err)
{
    if (rules && (!json_is_array(rules) || json_array_size(rules) > TRACE_MAX_RULES))
        return error_set(err, "its rules must be a list of at most %d", TRACE_MAX_RULES);
    event->rule_count = (int)json_array_size(rules);
    event->rules = xcalloc(json_array_size(rules), sizeof *event->rules);
    struct compiling c = {.domains = domains, .event = event, .err = err};
    for (int i = 0; i < event->rule_count; i++) {
        c.json = json_array_get(rules, (size_t)i);
        c.rule = &event->rules[i];
        if (!compile_rule(&c))
            return error_wrap(err, "rule %d", i + 1);
    }
    return true;
}
