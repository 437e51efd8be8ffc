/* What all machines share of one program: its regions, and a checkpoint where each detailed simulation starts. */
#include "common/file.h"
#include "common/run_files.h"
#include "runner/task/task.h"
#include "sim/driver/source.h"
#include "sim/regions/regions.h"
#include <stdlib.h>
#include <string.h>

/* Each pass starts the program afresh, in the task's own directory. */
static bool start_program(const json_t *task, const struct run_plan *plan, struct simulation *simulation,
                          struct error *err)
{
    const char *directory = json_get_text(task, "directory", "");
    char *work = path_join(directory, WORK_DIRECTORY);
    *simulation = (struct simulation){0};
    bool ok = file_remove_tree(work, err) && source_open(plan, directory, simulation, err);
    free(work);
    return ok;
}

static bool profile(const json_t *task, const struct run_plan *plan, json_t **regions, struct outcome *outcome,
                    struct error *err)
{
    const json_t *options = json_object_get(task, "options");
    struct simulation simulation;
    if (!start_program(task, plan, &simulation, err))
        return false;
    *regions = regions_profile(simulation.guest, (uint64_t)json_get_integer(options, "instructions", 1),
                               (size_t)json_get_integer(options, "max_regions", REGIONS_USUAL_MOST),
                               (uint64_t)json_get_integer(options, "max_instructions", -1), outcome);
    source_close(&simulation);
    return true;
}

/* Where this stops short, each simulation fast-forwards by itself, and reports what goes wrong. */
static void save_checkpoints(const json_t *task, const struct run_plan *plan, const json_t *regions)
{
    struct simulation simulation;
    struct error ignored;
    bool ok = start_program(task, plan, &simulation, &ignored);
    for (size_t i = 0; ok && i < (regions ? json_array_size(regions) : 1); i++) {
        json_t *window = json_copy(json_object_get(task, "options"));
        if (regions)
            region_set_window(json_array_get(regions, i), window);
        int64_t skip = json_get_integer(window, "skip", 0);
        ok = skip <= json_get_integer(window, "max_instructions", INT64_MAX) &&
             guest_fast_forward(simulation.guest, (uint64_t)skip, &simulation.outcome) == GUEST_RUNNING &&
             (!skip || source_save_checkpoint(plan, simulation.guest, &ignored));
        json_decref(window);
    }
    source_close(&simulation);
}

static bool prepare(const json_t *task, const struct run_plan *plan, struct error *err)
{
    json_t *regions = json_incref(json_object_get(task, "regions"));
    struct outcome outcome = {0};
    bool automatic = !strcmp(json_get_text(json_object_get(task, "options"), "regions", ""), "auto");
    if (automatic && !profile(task, plan, &regions, &outcome, err))
        return false;
    if (regions || !automatic) {
        save_checkpoints(task, plan, regions);
        outcome_set(&outcome, STATUS_PASSED, "%s", "");
    }
    json_t *result = task_plain_result(task, &outcome);
    json_object_set_new(result, "regions", regions);
    return task_write_result(task, result, err);
}

bool task_prepare(const json_t *task, struct error *err)
{
    struct input_cache *cache = input_cache_create();
    struct run_plan *plan = task_resolve(task, cache, err);
    task_limit_allocation(json_object_get(task, "options"));
    bool ok = plan && (json_equal(plan->inputs, json_object_get(task, "inputs")) || task_refuse_changed_input(err));
    if (ok) {
        /* The passes start from the program's beginning. */
        json_object_del(plan->options, "skip");
        ok = prepare(task, plan, err);
    }
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    return ok;
}
