/* Names the settings that a user changed to no effect: the source lacks what they act on, or another setting takes
 * their part of the machine out of use. */
#include "common/alloc.h"
#include "common/text.h"
#include "sim/machine/settings.h"
#include <string.h>

struct use {
    const struct machine *machine;
    const struct source_capabilities *source;
    const struct setting *setting;
};

static bool no_operations(const struct use *use)
{
    return !use->source->operations;
}

static bool no_vector_units(const struct use *use)
{
    return !use->source->vector_units;
}

static bool no_wrong_path(const struct use *use)
{
    return !use->source->wrong_path;
}

static bool addresses_given(const struct use *use)
{
    return use->source->addresses;
}

/* An ideal that covers only some code leaves the real structure to the rest. */
static bool is_ideal_everywhere(const struct use *use, bool flag)
{
    return flag && !use->machine->ideal.to_pc;
}

static bool ideal_branch(const struct use *use)
{
    return is_ideal_everywhere(use, use->machine->ideal.branch);
}

static bool ideal_l1i(const struct use *use)
{
    return is_ideal_everywhere(use, use->machine->ideal.l1i);
}

static bool ideal_l1d(const struct use *use)
{
    return is_ideal_everywhere(use, use->machine->ideal.l1d);
}

static bool ideal_l1s(const struct use *use)
{
    return ideal_l1i(use) && ideal_l1d(use);
}

static bool ideal_frontend(const struct use *use)
{
    return ideal_branch(use) && ideal_l1i(use);
}

static bool no_squash(const struct use *use)
{
    return ideal_branch(use) && addresses_given(use);
}

static bool nothing_ideal(const struct use *use)
{
    return !use->machine->ideal.branch && !use->machine->ideal.l1i && !use->machine->ideal.l1d;
}

static bool not_bimodal(const struct use *use)
{
    return strcmp(use->machine->branch.predictor, "bimodal") != 0;
}

static bool direct_mapped(const struct use *use)
{
    size_t offset = use->setting->offset - offsetof(struct cache_settings, replacement);
    const void *cache = (const char *)use->machine + offset;
    return ((const struct cache_settings *)cache)->ways == 1;
}

static bool l1i_stride(const struct use *use)
{
    return strcmp(use->machine->l1i.prefetcher, "stride") == 0;
}

static bool no_refresh(const struct use *use)
{
    return !use->machine->dram.trfc_ps;
}

/* The first that holds gives the reason. */
static const struct {
    enum unused_condition condition;
    bool (*holds)(const struct use *use);
    const char *reason;
} conditions[] = {
    {IF_NO_OPERATIONS, no_operations,
     "the trace does not say which instructions multiply, divide or use floating point"},
    {IF_NO_VECTOR_UNITS, no_vector_units, "only the micro-ops of an x86-64 recording use it"},
    {IF_NO_WRONG_PATH, no_wrong_path, "the trace has no wrong path"},
    {IF_ADDRESSES_GIVEN, addresses_given, "the trace gives each address, so a load knows which store to wait for"},
    {IF_IDEAL_BRANCH, ideal_branch, "ideal.branch replaces branch prediction"},
    {IF_IDEAL_L1I, ideal_l1i, "with ideal.l1i the L1I always hits"},
    {IF_IDEAL_L1D, ideal_l1d, "with ideal.l1d the L1D always hits"},
    {IF_IDEAL_L1S, ideal_l1s, "with ideal.l1i and ideal.l1d no access goes past the L1s"},
    {IF_IDEAL_FRONTEND, ideal_frontend, "with ideal.branch and ideal.l1i there is nothing to gain by running ahead"},
    {IF_NO_SQUASH, no_squash, "with ideal.branch a trace is never redirected"},
    {IF_NOTHING_IDEAL, nothing_ideal, "none of ideal.branch, ideal.l1i and ideal.l1d is true"},
    {IF_NOT_BIMODAL, not_bimodal, "branch.predictor is not bimodal"},
    {IF_DIRECT_MAPPED, direct_mapped, "a cache of one way has no choice of line to replace"},
    {IF_L1I_STRIDE, l1i_stride, "stride follows one instruction's addresses, and a fetch has only its own"},
    {IF_NO_REFRESH, no_refresh, "dram.trfc_ps is 0, so there is no refresh"},
    {IF_NO_WRITE_BACKS, ideal_l1d, "with ideal.l1d no line is ever written back"},
};

static const char *why_unused(const struct use *use)
{
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (use->setting->unused & conditions[i].condition && conditions[i].holds(use))
            return conditions[i].reason;
    return NULL;
}

char *machine_describe_unused(const struct machine *machine, const json_t *changes,
                              const struct source_capabilities *source)
{
    char *text = NULL;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)changes, key, value) {
        struct error unknown;
        struct use use = {machine, source, setting_find(key, &unknown)};
        const char *reason = use.setting ? why_unused(&use) : NULL;
        if (!reason)
            continue;
        text = text ? text : xstrdup("");
        text_append(&text, "%s%s has no effect: %s.", *text ? "\n" : "", use.setting->key, reason);
    }
    return text;
}
