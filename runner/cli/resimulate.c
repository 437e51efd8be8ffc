#include "runner/cli/resimulate.h"
#include "common/alloc.h"
#include "common/command_line.h"
#include "common/file.h"
#include "common/run_files.h"
#include "sim/driver/driver.h"
#include <stdlib.h>

static json_t *read_result(const char *run, struct error *err)
{
    char *path = path_join(run, RESULT_FILE);
    json_t *result = json_read_file(path, err);
    free(path);
    return result;
}

/* Budgets go too: they were chosen for the machine as it was. */
static json_t *changed_options(const json_t *result, const json_t *settings)
{
    static const char *const dropped[] = {"max_cycles", "allow_incomplete", "max_events", "allocation_limit_mib"};
    const json_t *recorded = json_object_get(result, "options");
    json_t *options = json_is_object(recorded) ? json_deep_copy(recorded) : json_object();
    sim_options_drop_tracing(options);
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        json_object_del(options, dropped[i]);
    if (!json_is_object(json_object_get(options, "set")))
        json_object_set_new(options, "set", json_object());
    json_object_update(json_object_get(options, "set"), (json_t *)settings);
    return options;
}

char *resimulate_command(const char *run, const json_t *settings)
{
    struct error ignored;
    json_t *result = read_result(run, &ignored), *options = changed_options(result, settings);
    json_t *words = json_pack("[ss]", "microflow", "sim");
    command_line_add_options(OPTION_TABLES(sim_options), options, words);
    char *line = command_line_for_shell(words);
    json_decref(words);
    json_decref(options);
    json_decref(result);
    return line;
}

static bool execute(const struct run_plan *plan, int64_t *cycles, struct error *err)
{
    char *directory = file_make_temporary_directory(err);
    json_t *result = directory ? driver_execute(plan, directory, &(struct driver_hooks){0}, err) : NULL;
    const char *status = json_get_text(result, "status", "");
    bool good = result && status_is_good((enum status)vocabulary_find(&status_words, status));
    if (result && !good)
        error_format(err, ERROR_DAMAGED, 0, "it ended as %s: %s", status, json_get_text(result, "reason", ""));
    *cycles = json_get_integer(result, "cycles", 0);
    json_decref(result);
    struct error ignored;
    if (directory)
        file_remove_tree(directory, &ignored);
    free(directory);
    return good;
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
    json_t *options = changed_options(result, settings);
    struct input_cache *cache = input_cache_create();
    struct run_plan *plan = driver_resolve(options, cache, err);
    bool done = plan && (json_equal(plan->inputs, json_object_get(result, "inputs"))
                             ? execute(plan, cycles, err)
                             : error_set(err, "its input files have changed since it ran"));
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    json_decref(options);
    json_decref(result);
    return done || error_wrap(err, "simulating %s again", run);
}
