#include "runner/campaign/host_kind.h"
#include "common/alloc.h"
#include "runner/campaign/external.h"
#include "runner/campaign/keys.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST_KIND_ADDRESS(name) &name##_host,
static const struct host_kind *const kinds[] = {HOST_KINDS(HOST_KIND_ADDRESS)};

/* The runner deals with these for any host. `confirm` may be meant for a campaign's other runs, and repetitions are
 * refused later, as for any command. */
static const char *const common_keys[] = {
    "host",    "binary",      "trace",        "max_cycles", "timeout_seconds", "allocation_limit_mib", "max_output_mib",
    "confirm", "repetitions", "host_warmups", NULL};

const struct host_kind *host_kind_of(const json_t *options)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(json_get_text(options, "host", ""), kinds[i]->name))
            return kinds[i];
    return NULL;
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys;
}

/* A window's count of 0, a false flag and an empty list ask for nothing. */
static bool is_given(const struct option_spec *spec, const json_t *value)
{
    if (json_is_integer(value) && (!strcmp(spec->name, "skip") || !strcmp(spec->name, "warmup")))
        return json_integer_value(value);
    if (json_is_array(value))
        return json_array_size(value);
    return json_is_object(value) ? json_object_size(value) > 0 : value && !json_is_false(value);
}

static bool check_honoured(const struct host_kind *kind, const json_t *options, struct error *err)
{
    OPTIONS_EACH(spec, campaign_entry_tables) {
        struct option_key key = option_key(spec);
        if (!is_given(spec, json_object_get(options, key.text)) || !strcmp(key.text, "command") ||
            is_among(key.text, common_keys) || is_among(key.text, kind->applied) || external_takes(options, key.text))
            continue;
        if (json_object_get(options, "config") && is_among("config", kind->applied))
            return error_set(err, "the config has no {%s}, so %s would ignore \"%s\"", key.text, kind->title, key.text);
        return error_set(err, "%s cannot honour \"%s\"; docs/campaigns.md lists what each host takes", kind->title,
                         key.text);
    }
    return true;
}

static bool check_keys(const struct host_kind *kind, const json_t *options, struct error *err)
{
    if (json_object_get(options, "command"))
        return error_set(err, "\"host\" cannot go with \"command\", since it writes its own");
    if (!json_object_get(options, "binary"))
        return error_set(err, "\"host\" needs \"binary\", the path of your build of %s", kind->title);
    if (!json_object_get(options, kind->workload))
        return error_set(err, "%s runs only a benchmark that has \"%s\"", kind->title, kind->workload);
    return !json_is_false(json_object_get(options, "trace")) ||
           error_set(err, "%s cannot honour \"trace\": false, since a host's figures come from its trace", kind->title);
}

bool host_kind_expand(json_t *options, struct error *err)
{
    const struct host_kind *kind = host_kind_of(options);
    if (!kind) {
        const char *stray = json_object_get(options, "binary")   ? "binary"
                            : json_object_get(options, "config") ? "config"
                                                                 : NULL;
        return !stray || error_set(err, "\"%s\" needs \"host\", the kind of simulator", stray);
    }
    if (!check_keys(kind, options, err))
        return false;
    json_t *command = json_pack("[s]", "{binary}");
    json_object_set_new(options, "command", command);
    return kind->write_command(options, command, err) && check_honoured(kind, options, err);
}

/* The listeners read the variable, or at least call the library. Each read keeps the end of the one before. */
static bool mentions_tracer(FILE *file)
{
    enum { CHUNK_BYTES = 1 << 20, KEPT_BYTES = 32 };
    static const char *const marks[] = {HOST_TRACE_VARIABLE, "mt_open"};
    char *buffer = xcalloc(KEPT_BYTES + CHUNK_BYTES, 1);
    bool found = false;
    for (size_t bytes; !found && (bytes = fread(buffer + KEPT_BYTES, 1, CHUNK_BYTES, file));) {
        for (size_t i = 0; !found && i < COUNT_OF(marks); i++)
            found = memmem(buffer, KEPT_BYTES + bytes, marks[i], strlen(marks[i]));
        memmove(buffer, buffer + bytes, KEPT_BYTES);
    }
    free(buffer);
    return found;
}

/* A script may start anything, so only its run can tell. */
bool host_kind_check_binary(const struct host_kind *kind, const char *path, struct error *err)
{
    if (!external_is_executable(path))
        return error_set(err, "%s is not an executable file", path);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_system(err, ERROR_INPUT, errno, "cannot read %s", path);
    bool lacks = external_is_elf(path) && !mentions_tracer(file);
    fclose(file);
    return !lacks || error_set(err, "%s was built without Microflow's listeners; docs/%s.md says how to add them", path,
                               kind->name);
}
