#include "runner/campaign/campaign.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/suggest.h"
#include "reduce/summary/speedup.h"
#include "runner/campaign/entry.h"
#include "runner/campaign/keys.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool blame(const struct campaign *campaign, const struct place *place, struct error *err)
{
    return place_blame(campaign->path, campaign->text, place, err);
}

#define REFUSE(campaign, place, err, ...) (error_format(err, ERROR_INPUT, 0, __VA_ARGS__), blame(campaign, place, err))

static bool check_top(const struct campaign *campaign, struct error *err)
{
    if (!json_is_object(campaign->source))
        return REFUSE(campaign, NULL, err, "a campaign is an object with name, budget, benchmarks and machines");
    const char *key;
    json_t *value;
    json_object_foreach(campaign->source, key, value) {
        struct suggestion suggestion = {.word = key};
        const struct campaign_top_key *known = NULL;
        for (const struct campaign_top_key *top = campaign_top_keys; top->name; top++) {
            known = strcmp(key, top->name) != 0 ? known : top;
            suggestion_offer(&suggestion, top->name);
        }
        struct place place = {.key = key};
        if (!known)
            return REFUSE(campaign, &place, err, "unknown key%s",
                          options_find(campaign_entry_tables, key) ? "; it belongs in \"defaults\" or \"budget\""
                                                                   : suggestion_hint(&suggestion));
        if (known->type == JSON_STRING && !json_is_string(value))
            return REFUSE(campaign, &place, err, "expected a string");
    }
    if (!campaign->name)
        return REFUSE(campaign, NULL, err, "the campaign needs a \"name\"");
    return entry_check_name(campaign->name, err) || blame(campaign, &(struct place){.key = "name"}, err);
}

static bool merge_shared(struct campaign *campaign, const json_t *object, const struct place *place, struct error *err)
{
    json_t *options = object ? entry_read(campaign, object, place, err) : json_object();
    if (!options)
        return false;
    entry_merge(campaign->shared, options);
    json_decref(options);
    return !json_object_get(campaign->shared, "name") ||
           REFUSE(campaign, (&(struct place){place, "name", 0}), err, "only a benchmark or a machine has a name");
}

static bool read_shared(struct campaign *campaign, struct error *err)
{
    struct place defaults = {.key = "defaults"}, budget = {.key = "budget"};
    json_t *hoisted = json_object(), *stated = json_object_get(campaign->source, budget.key);
    for (const struct campaign_top_key *top = campaign_top_keys; top->name; top++)
        if (top->hoisted)
            json_object_set(hoisted, top->name, json_object_get(campaign->source, top->name));
    bool ok = merge_shared(campaign, hoisted, NULL, err) &&
              merge_shared(campaign, json_object_get(campaign->source, defaults.key), &defaults, err) &&
              merge_shared(campaign, stated, &budget, err);
    json_decref(hoisted);
    if (ok && !(json_object_get(stated, "max_cycles") && json_object_get(stated, "timeout_seconds")))
        return REFUSE(campaign, &budget, err, "it must state max_cycles and timeout_seconds, so that every run ends");
    return ok;
}

/* Settings that sweep in `defaults` sweep every machine, so they move there. */
static void inherit_sweeps(const struct campaign *campaign, json_t *options)
{
    const char *key;
    json_t *values;
    json_object_foreach(json_object_get(campaign->shared, "set"), key, values) {
        if (!json_is_array(values) || json_object_get(json_object_get(options, "set"), key))
            continue;
        json_t *sweep = json_pack("{s{sO}}", "set", key, values);
        entry_merge(options, sweep);
        json_decref(sweep);
    }
}

static bool read_entry(struct campaign *campaign, struct campaign_list *list, const struct place *place, json_t *seen,
                       struct error *err)
{
    const json_t *object = json_array_get(json_object_get(campaign->source, list->key), place->index);
    json_t *options = entry_read(campaign, object, place, err);
    if (!options)
        return false;
    if (list == &campaign->machines)
        inherit_sweeps(campaign, options);
    size_t first = list->count;
    const char *name = json_get_text(options, "name", NULL);
    bool ok = (name || error_set(err, "it needs a \"name\"")) && entry_check_name(name, err) &&
              entry_expand(options, place->index, list, err);
    json_decref(options);
    for (size_t i = first; ok && i < list->count; i++) {
        name = list->entries[i].name;
        if (json_object_get(seen, name))
            ok = error_set(err, "the name '%s' is used twice", name);
        else if (list == &campaign->benchmarks && speedup_is_mean_name(name))
            ok = error_set(err, "the summary uses the name '%s' for a mean", name);
        json_object_set_new(seen, name, json_true());
    }
    return ok || blame(campaign, place, err);
}

static bool read_list(struct campaign *campaign, struct campaign_list *list, struct error *err)
{
    struct place place = {.key = list->key};
    size_t count = json_array_size(json_object_get(campaign->source, list->key));
    bool ok = count || REFUSE(campaign, &place, err, "expected a list with at least one entry");
    json_t *seen = json_object();
    for (size_t i = 0; ok && i < count; i++)
        ok = read_entry(campaign, list, &(struct place){&place, NULL, i}, seen, err);
    json_decref(seen);
    return ok;
}

static bool check_grid(struct campaign *campaign, struct error *err)
{
    const struct campaign_list *machines = &campaign->machines;
    if (campaign->benchmarks.count * machines->count > CAMPAIGN_LIMIT_RUNS)
        return REFUSE(campaign, &(struct place){.key = "machines"}, err,
                      "%zu benchmarks on %zu machines are more runs than the limit of %d", campaign->benchmarks.count,
                      machines->count, CAMPAIGN_LIMIT_RUNS);
    campaign->baseline = json_get_text(campaign->source, "baseline", machines->entries[0].name);
    struct suggestion suggestion = {.word = campaign->baseline};
    struct place place = {.key = "baseline"};
    size_t length = strlen(campaign->baseline);
    const char *point = NULL;
    for (size_t i = 0; i < machines->count; i++) {
        const char *name = machines->entries[i].name;
        if (!strcmp(name, campaign->baseline))
            return true;
        if (!point && !strncmp(name, campaign->baseline, length) && name[length] == '+')
            point = name;
        suggestion_offer(&suggestion, name);
    }
    if (point)
        return REFUSE(campaign, &place, err, "'%s' sweeps; name one point, such as '%s'", campaign->baseline, point);
    return REFUSE(campaign, &place, err, "no machine is named '%s'%s", campaign->baseline,
                  suggestion_hint(&suggestion));
}

/* A results directory's campaign.json repeats its campaign. Lines in messages stay those of that file. */
static void unwrap_results(struct campaign *campaign)
{
    json_t *whole = campaign->source;
    campaign->directory = xstrdup(json_get_text(whole, "source_directory", ""));
    campaign->source = json_incref(json_object_get(whole, "source"));
    size_t start = place_offset(campaign->text, &(struct place){.key = "source"});
    for (size_t i = 0; i < start; i++)
        campaign->text[i] = campaign->text[i] == '\n' ? '\n' : ' ';
    json_decref(whole);
}

static bool read_source(struct campaign *campaign, struct error *err)
{
    size_t bytes;
    if (!(campaign->text = file_read(campaign->path, JSON_LIMIT_BYTES, &bytes, err)) ||
        !(campaign->source = json_parse_text(campaign->text, bytes, campaign->path, err)))
        return false;
    if (!strcmp(json_get_text(campaign->source, "schema", ""), CAMPAIGN_SCHEMA))
        unwrap_results(campaign);
    campaign->name = json_get_text(campaign->source, "name", NULL);
    char *directory = path_directory(campaign->path);
    if (!campaign->directory)
        campaign->directory = path_absolute_text(directory, err);
    free(directory);
    return campaign->directory;
}

struct campaign *campaign_load(const char *path, struct error *err)
{
    struct campaign *campaign = xmalloc(sizeof *campaign);
    *campaign = (struct campaign){
        .path = xstrdup(path), .shared = json_object(), .benchmarks.key = "benchmarks", .machines.key = "machines"};
    if (read_source(campaign, err) && check_top(campaign, err) && read_shared(campaign, err) &&
        read_list(campaign, &campaign->benchmarks, err) && read_list(campaign, &campaign->machines, err) &&
        check_grid(campaign, err))
        return campaign;
    campaign_destroy(campaign);
    return NULL;
}

static void destroy_list(struct campaign_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->entries[i].name);
        json_decref(list->entries[i].options);
    }
    free(list->entries);
}

void campaign_destroy(struct campaign *campaign)
{
    if (!campaign)
        return;
    destroy_list(&campaign->benchmarks);
    destroy_list(&campaign->machines);
    json_decref(campaign->shared);
    json_decref(campaign->source);
    free(campaign->directory);
    free(campaign->text);
    free(campaign->path);
    free(campaign);
}

static bool check_agreement(const json_t *benchmark, const json_t *machine, bool settings, struct error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)benchmark, key, value) {
        const json_t *other = json_object_get(machine, key);
        if (!other || (!settings && options_find(campaign_entry_tables, key)->role != OPTION_AFFECTS_RESULTS))
            continue;
        if (json_is_object(value) && !check_agreement(value, other, true, err))
            return false;
        if (!json_is_object(value) && !json_equal(value, other))
            return error_set(err, "both give %s, and they differ; put the usual value in \"defaults\"", key);
    }
    return true;
}

/* A region that starts cold gives a wrong result, so regions are warmed unless the campaign says how long. */
static bool add_region_defaults(json_t *options, struct error *err)
{
    if (!json_object_get(options, "regions") || json_object_get(options, "command") || json_object_get(options, "host"))
        return true;
    json_object_update_missing_new(options, json_pack("{ss}", "warm", "auto"));
    return !json_object_get(options, "skip_to") ||
           error_set(err, "skip_to cannot go with regions, which choose their own windows");
}

json_t *campaign_run_options(const struct campaign *campaign, size_t benchmark, size_t machine, struct error *err)
{
    const json_t *of_benchmark = campaign->benchmarks.entries[benchmark].options;
    const json_t *of_machine = campaign->machines.entries[machine].options;
    if (!check_agreement(of_benchmark, of_machine, false, err))
        return NULL;
    json_t *options = json_deep_copy(campaign->shared);
    entry_merge(options, of_machine);
    entry_merge(options, of_benchmark);
    if (add_region_defaults(options, err))
        return options;
    json_decref(options);
    return NULL;
}

bool campaign_blame_run(const struct campaign *campaign, size_t benchmark, size_t machine, struct error *err)
{
    const struct campaign_entry *first = &campaign->benchmarks.entries[benchmark];
    const struct campaign_entry *second = &campaign->machines.entries[machine];
    struct place benchmarks = {.key = campaign->benchmarks.key}, machines = {.key = campaign->machines.key};
    return error_wrap(err, "%s:%d: benchmark '%s' on machine '%s' (line %d)", campaign->path,
                      place_line(campaign->text, &(struct place){&benchmarks, NULL, first->index}), first->name,
                      second->name, place_line(campaign->text, &(struct place){&machines, NULL, second->index}));
}

char *path_absolute_text(const char *path, struct error *err)
{
    char *absolute = realpath(path, NULL);
    json_t *text = absolute ? json_string(absolute) : NULL;
    if (!absolute)
        error_format(err, ERROR_INPUT, errno, "cannot find %s", path);
    else if (!text)
        error_format(err, ERROR_INPUT, 0, "the path of %s is not UTF-8, so it cannot be recorded", path);
    if (!text)
        free(absolute);
    json_decref(text);
    return text ? absolute : NULL;
}
