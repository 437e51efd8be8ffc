#include "runner/cli/resimulate.h"
#include "common/alloc.h"
#include "common/checked_json.h"
#include "common/command_line.h"
#include "common/file.h"
#include "common/run_files.h"
#include "runner/campaign/relocate.h"
#include "runner/cli/scratch.h"
#include "sim/machine/machine.h"
#include <stdlib.h>

static json_t *read_result(const char *run, struct error *err)
{
    char *path = path_join(run, RESULT_FILE);
    json_t *result = checked_json_read(path, err);
    free(path);
    return result;
}

static json_t *stored_options(const char *run, const json_t *result, struct input_cache *cache)
{
    return relocate_options(run, json_object_get(result, "options"), json_object_get(result, "inputs"),
                            json_object_get(result, "machine"), cache);
}

/* Budgets go too: they were chosen for the machine as it was. */
static void change_options(json_t *options, const json_t *settings)
{
    static const char *const dropped[] = {"max_cycles", "allow_incomplete", "max_events", "allocation_limit_mib"};
    sim_options_drop_tracing(options);
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        json_object_del(options, dropped[i]);
    if (!json_is_object(json_object_get(options, "set")))
        json_object_set_new(options, "set", json_object());
    json_object_update(json_object_get(options, "set"), (json_t *)settings);
}

char *resimulate_command(const char *run, const json_t *settings)
{
    struct error ignored;
    struct input_cache *cache = input_cache_create();
    json_t *result = read_result(run, &ignored), *options = stored_options(run, result, cache);
    change_options(options, settings);
    json_t *words = json_pack("[ss]", "microflow", "sim");
    command_line_add_options(OPTION_TABLES(sim_options), options, words);
    char *line = command_line_for_shell(words);
    json_decref(words);
    json_decref(options);
    json_decref(result);
    input_cache_destroy(cache);
    return line;
}

static bool execute(const struct run_plan *plan, int64_t *cycles, struct error *err)
{
    struct scratch *scratch = scratch_create(err);
    json_t *result = scratch ? driver_execute(plan, scratch_path(scratch), &(struct driver_hooks){0}, err) : NULL;
    const char *status = json_get_text(result, "status", "");
    bool good = result && status_is_good((enum status)vocabulary_find(&status_words, status));
    if (result && !good)
        error_format(err, ERROR_DAMAGED, 0, "it ended as %s: %s", status, json_get_text(result, "reason", ""));
    *cycles = json_get_integer(result, "cycles", 0);
    json_decref(result);
    if (scratch)
        scratch_destroy(scratch);
    return good;
}

static bool repeat(const char *run, const json_t *result, const json_t *settings, int64_t *cycles, struct error *err)
{
    struct input_cache *cache = input_cache_create();
    json_t *options = stored_options(run, result, cache);
    bool same_machine = relocate_is_same_machine(json_get_text(options, "machine", MACHINE_DEFAULT_PRESET), options,
                                                 json_object_get(result, "machine"), cache);
    change_options(options, settings);
    struct run_plan *plan = driver_resolve(options, cache, err);
    bool done = plan && (same_machine || error_set(err, "its machine file has changed since it ran")) &&
                (json_equal(plan->inputs, json_object_get(result, "inputs")) ||
                 error_set(err, "its input files have changed since it ran")) &&
                execute(plan, cycles, err);
    run_plan_destroy(plan);
    json_decref(options);
    input_cache_destroy(cache);
    return done || error_wrap(err, "simulating %s again", run);
}

bool resimulate(const char *run, const json_t *settings, int64_t *cycles, struct error *err)
{
    json_t *result = read_result(run, err);
    if (!result)
        return false;
    const char *status = json_get_text(result, "status", "");
    if (!status_is_good((enum status)vocabulary_find(&status_words, status))) {
        error_format(err, ERROR_INPUT, 0,
                     "%s ended as %s, so another simulation would not measure the same instructions; "
                     "choose the window with --instructions",
                     run, status);
        json_decref(result);
        return false;
    }
    bool done = repeat(run, result, settings, cycles, err);
    json_decref(result);
    return done;
}
