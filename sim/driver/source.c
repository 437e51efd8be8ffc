#include "sim/driver/source.h"
#include "common/alloc.h"
#include "common/archive.h"
#include "common/file.h"
#include "common/number.h"
#include "common/run_files.h"
#include "sim/driver/inputs.h"
#include "sim/driver/setup.h"
#include "sim/driver/staging.h"
#include "sim/linux/checkpoint.h"
#include "sim/linux/process.h"
#include "sim/workload/champsim.h"
#include <inttypes.h>
#include <stdlib.h>

bool source_stage_files(const json_t *files, const char *work, struct error *err)
{
    bool ok = file_make_directories(work, err);
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = archive_stage(json_string_value(json_array_get(files, i)), work, ARCHIVE_DEFAULT_LIMIT_BYTES, err);
    return ok;
}

static struct guest *open_process(const struct run_plan *plan, const char *directory, struct staging **staging,
                                  struct error *err)
{
    json_t *args = json_object_get(plan->options, "args"), *env = json_object_get(plan->options, "env"), *value;
    size_t argument_count = json_array_size(args), count = 0;
    char **words = xcalloc(argument_count + json_object_size(env) + 1, sizeof *words);
    for (; count < argument_count; count++)
        words[count] = xstrdup(json_string_value(json_array_get(args, count)));
    const char *key;
    json_object_foreach(env, key, value)
        words[count++] = xformat("%s=%s", key, json_string_value(value));
    char *work = path_join(directory, WORK_DIRECTORY), *out = path_join(directory, STDOUT_FILE),
         *errors = path_join(directory, STDERR_FILE);
    struct process_options options = {
        .image = plan->setup->image,
        .image_name = plan_text(plan, "elf"),
        .arguments = (const char *const *)words,
        .argument_count = argument_count,
        .environment = (const char *const *)words + argument_count,
        .environment_count = count - argument_count,
        .stdin_path = plan_text(plan, "stdin"),
        .work_directory = work,
        .stdout_path = out,
        .stderr_path = errors,
        .output_limit_bytes =
            plan_has(plan, "max_output_mib") ? plan_count(plan, "max_output_mib", 0) << 20 : UINT64_MAX,
        .expected_exit = (int)plan_count(plan, "expect_exit", 0),
        .expected_stdout_path = plan_text(plan, "expect_stdout"),
    };
    staging_destroy(*staging);
    *staging = staging_create(json_object_get(plan->options, "files"), work, err);
    struct guest *guest = *staging ? process_create(&options, err) : NULL;
    while (count)
        free(words[--count]);
    free(words);
    free(work);
    free(out);
    free(errors);
    return guest;
}

static char *checkpoint_path(const struct run_plan *plan, uint64_t instructions)
{
    return xformat("%s/%s-%" PRIu64 ".checkpoint", plan_text(plan, "checkpoints"), plan->program_id, instructions);
}

bool source_save_checkpoint(const struct run_plan *plan, struct guest *guest, struct error *err)
{
    char *path = checkpoint_path(plan, guest->oracle.retired);
    bool ok = source_verify(plan, err) && file_make_directories(plan_text(plan, "checkpoints"), err) &&
              checkpoint_save(guest, plan->program_id, path, err);
    free(path);
    return ok;
}

/* A checkpoint only saves time, so in place of a damaged one the program starts again. */
static struct guest *resume_process(const struct run_plan *plan, const char *directory, struct staging **staging,
                                    struct error *err)
{
    struct guest *guest = open_process(plan, directory, staging, err);
    uint64_t skip = plan_count(plan, "skip", 0);
    if (!guest || !plan_has(plan, "checkpoints") || skip > plan_count(plan, "max_instructions", UINT64_MAX))
        return guest;
    char *path = checkpoint_path(plan, skip), *work = path_join(directory, WORK_DIRECTORY);
    if (path_exists(path) &&
        (!checkpoint_restore(guest, plan->program_id, path, err) || guest->oracle.retired != skip)) {
        guest->ops->destroy(guest);
        guest = file_remove_tree(work, err) ? open_process(plan, directory, staging, err) : NULL;
    }
    free(work);
    free(path);
    return guest;
}

bool source_open(const struct run_plan *plan, const char *directory, struct simulation *simulation, struct error *err)
{
    const struct run_setup *setup = plan->setup;
    if (!input_refresh(plan->cache, plan->options, err))
        return false;
    if (setup->kind == WORKLOAD_CHAMPSIM)
        simulation->champsim = champsim_open(plan_text(plan, "champsim"), err);
    else if (setup->kind == WORKLOAD_LINUX)
        simulation->guest = resume_process(plan, directory, &simulation->staging, err);
    else
        simulation->guest = bare_create(setup->image, &setup->verdict);
    if (input_verify(plan->cache, plan->options, err))
        return simulation->guest || simulation->champsim;
    source_close(simulation);
    return false;
}

bool source_verify(const struct run_plan *plan, struct error *err)
{
    return input_verify(plan->cache, json_object_get(plan->options, "stdin"), err) &&
           input_verify(plan->cache, json_object_get(plan->options, "champsim"), err);
}

static bool skip_records(struct simulation *simulation, uint64_t count, uint64_t *skipped)
{
    struct champsim_insn insn;
    for (*skipped = 0; *skipped < count; ++*skipped) {
        if (champsim_next(simulation->champsim, &insn))
            continue;
        if (champsim_damage(simulation->champsim))
            outcome_set(&simulation->outcome, STATUS_FAILED, "%s", champsim_damage(simulation->champsim));
        return false;
    }
    return true;
}

static bool skip_instructions(const struct run_plan *plan, struct simulation *simulation, uint64_t count)
{
    struct error err;
    bool restored = simulation->guest->oracle.retired == count;
    if (guest_fast_forward(simulation->guest, count, &simulation->outcome) != GUEST_RUNNING)
        return false;
    if (restored || !plan_has(plan, "checkpoints") || source_save_checkpoint(plan, simulation->guest, &err))
        return true;
    outcome_set(&simulation->outcome, STATUS_IO_ERROR, "%s", err.text);
    return false;
}

bool source_skip(const struct run_plan *plan, struct simulation *simulation)
{
    uint64_t wanted = plan_count(plan, "skip", 0), *budget = &simulation->budget.instructions;
    uint64_t count = min_u64(wanted, *budget), skipped;
    bool running;
    if (simulation->guest) {
        running = skip_instructions(plan, simulation, count);
        skipped = simulation->guest->oracle.retired;
    } else {
        running = skip_records(simulation, count, &skipped);
    }
    if (!running)
        outcome_set(&simulation->outcome, STATUS_FAILED, "the %s ends after %" PRIu64 " instructions, within --skip",
                    simulation->guest ? "program" : "trace", skipped);
    else if (count < wanted)
        outcome_set(&simulation->outcome, STATUS_INSTRUCTION_LIMIT, "--max-instructions was reached within --skip");
    *budget -= *budget == UINT64_MAX ? 0 : count;
    return running && count == wanted;
}

void source_close(struct simulation *simulation)
{
    if (simulation->guest)
        simulation->guest->ops->destroy(simulation->guest);
    champsim_close(simulation->champsim);
    staging_destroy(simulation->staging);
    simulation->guest = NULL;
    simulation->champsim = NULL;
    simulation->staging = NULL;
}
