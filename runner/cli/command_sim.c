#include "common/alloc.h"
#include "common/file.h"
#include "runner/cli/print.h"
#include "sim/driver/driver.h"
#include "sim/machine/machine.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct option_spec local_options[] = {
    {"output", 'o', .type = OPTION_PATH, .placeholder = "RUN", .group = "Output", .role = OPTION_LOCAL,
     .help = "the run's directory (default: a temporary one, which is kept only with --trace)"},
    {"list-settings", .type = OPTION_FLAG, .role = OPTION_LOCAL,
     .help = "print the out-of-order machine's settings in place of simulating"},
    {0},
};

static bool list_settings(const struct invocation *call, struct error *err)
{
    static const struct table_column columns[] = {{.name = "key", .type = CELL_TEXT},
                                                  {.name = "value", .type = CELL_NULL},
                                                  {.name = "range", .type = CELL_TEXT},
                                                  {.name = "description", .type = CELL_TEXT}};
    if (strcmp(json_get_text(call->options, "core", ""), "ooo") != 0)
        return error_set(err, "--list-settings needs the out-of-order core (--core ooo)");
    const json_t *changes = json_object_get(call->options, "set");
    struct machine machine;
    if (!machine_load(&machine, json_get_text(call->options, "machine", MACHINE_DEFAULT_PRESET), err) ||
        (changes && !machine_apply(&machine, changes, err)))
        return false;
    json_t *rows = machine_describe(&machine), *row;
    size_t index;
    json_array_foreach(rows, index, row) {
        const json_t *value = json_object_get(row, "value");
        if (json_is_boolean(value))
            json_object_set_new(row, "value", json_string(json_is_true(value) ? "true" : "false"));
    }
    bool ok = cli_print_table(call, table_from_json(rows, columns, COUNT_OF(columns), err), err);
    json_decref(rows);
    return ok;
}

struct run_place {
    char *directory;
    bool discard;
};

static bool choose_destination(struct run_place *destination, const json_t *options, struct error *err)
{
    const char *given = json_get_text(options, "output", NULL);
    destination->directory = given ? xstrdup(given) : file_make_temporary_directory(err);
    if (given || !destination->directory)
        return destination->directory;
    destination->discard = !options_flag(options, "trace");
    if (!destination->discard)
        cli_warn("there is no -o, so the trace goes to %s", destination->directory);
    return true;
}

static void discard(const struct run_place *destination)
{
    struct error err;
    if (destination->discard && !file_remove_tree(destination->directory, &err))
        cli_warn("%s", err.text);
}

static void print_result(const json_t *result)
{
    cli_print_json(result);
    fflush(stdout);
    int64_t dropped = json_get_integer(json_object_get(result, "host"), "trace_dropped", 0);
    int64_t wanted = json_get_integer(json_object_get(result, "options"), "instructions", 0);
    const char *status = json_get_text(result, "status", ""), *reason = json_get_text(result, "reason", "");
    if (dropped)
        cli_warn("the lossy queue dropped %lld events", (long long)dropped);
    if (!driver_result_succeeded(result))
        fprintf(stderr, "microflow: %s: %s\n", status, reason);
    else if (json_get_integer(result, "retired_instructions", 0) < wanted)
        cli_warn("%s", reason);
}

static void exit_without_memory(void *context, const json_t *result)
{
    print_result(result);
    discard(context);
    _exit(EXIT_NOT_PASSED);
}

static bool simulate(const struct run_plan *plan, struct invocation *call, struct error *err)
{
    struct run_place destination = {0};
    struct driver_hooks hooks = {.out_of_memory = exit_without_memory, .context = &destination};
    if (!DRIVER_LIMITS_ALLOCATION && json_object_get(call->options, "allocation_limit_mib"))
        cli_warn("this is a sanitizer build, so the allocation limit is skipped");
    json_t *result = NULL;
    if (choose_destination(&destination, call->options, err))
        result = driver_execute(plan, destination.directory, &hooks, err);
    discard(&destination);
    free(destination.directory);
    if (!result)
        return false;
    print_result(result);
    call->exit_status = driver_result_succeeded(result) ? 0 : EXIT_NOT_PASSED;
    json_decref(result);
    return true;
}

static bool run_sim(struct invocation *call, struct error *err)
{
    if (options_flag(call->options, "list_settings"))
        return list_settings(call, err);
    if (strcmp(json_get_text(call->given, "format", "json"), "json") != 0)
        return error_set(err, "--format applies to --list-settings; a simulation's result is always JSON");
    struct input_cache *cache = input_cache_create();
    struct run_plan *plan = driver_resolve(call->given, cache, err);
    bool ok = plan && simulate(plan, call, err);
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    return ok;
}

const struct command sim_command = {
    .name = "sim",
    .takes_args = true,
    .summary = "run one simulation and print its result",
    .details = "The run is checked against an independent interpreter at every retirement. result.json goes to "
               "standard output and to RUN, beside the guest's stdout.txt and stderr.txt. Counts accept 2000000, 2M "
               "and 2e6.",
    .example = "microflow sim --elf ./bench --skip 1G --warmup 10M --instructions 2M --trace -o run -- input.txt\n"
               "microflow sim --core advanced --predictor two-bit --workload sort --measure-body\n"
               "microflow sim --machine small --list-settings",
    .options = OPTION_TABLES(sim_options, local_options, format_options),
    .run = run_sim,
};
