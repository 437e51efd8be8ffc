#include "sim/driver/workload.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "common/run_files.h"
#include "sim/driver/inputs.h"
#include "sim/driver/setup.h"
#include "sim/driver/staging.h"
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct workload_kind *const kinds[] = {&bare_workload, &linux_workload, &champsim_workload};

bool workload_add_input(struct run_plan *plan, const char *key, enum input_kind kind, struct error *err)
{
    return !plan_has(plan, key) ||
           !json_object_set(plan->inputs, key, input_hash(plan->cache, plan_text(plan, key), kind, err));
}

static bool read_image(struct run_plan *plan, struct error *err)
{
    json_t *hash;
    plan->setup->image = input_elf(plan->cache, plan_text(plan, "elf"), &hash, err);
    return plan->setup->image && !json_object_set(plan->inputs, "elf", hash);
}

static const struct workload_kind *choose_kind(const struct run_plan *plan)
{
    const struct workload_kind *chosen = NULL;
    for (size_t i = 0; !chosen && i < COUNT_OF(kinds); i++)
        chosen = kinds[i]->is_chosen(plan) ? kinds[i] : NULL;
    assert(chosen); /* the rules have asked for exactly one workload */
    return chosen;
}

static bool forbid_other_kinds(const struct run_plan *plan, struct error *err)
{
    const struct workload_kind *kind = plan->setup->kind;
    if (plan_has(plan, "args") && !kind->takes_arguments)
        return error_set(err, "arguments after '--' need a Linux program (a 64-bit --elf)");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i] != kind && !rules_forbid(plan, kinds[i]->own_options, kinds[i]->own_options_rule, err))
            return false;
    return true;
}

bool resolve_workload(struct run_plan *plan, struct error *err)
{
    if (plan_has(plan, "elf") && !read_image(plan, err))
        return false;
    const struct workload_kind *kind = plan->setup->kind = choose_kind(plan);
    plan->setup->workload = xcalloc(1, kind->setup_bytes);
    plan->setup->checkpoints = plan_text(plan, "checkpoints");
    plan->capabilities = kind->source->capabilities;
    plan->can_checkpoint = kind->save;
    plan->can_profile = kind->can_profile;
    return kind->resolve(plan, err) && forbid_other_kinds(plan, err);
}

bool workload_open(struct workload *workload, const struct run_plan *plan, const char *directory, struct error *err)
{
    *workload = (struct workload){.plan = plan};
    if (!input_refresh(plan->cache, plan->options, err))
        return false;
    bool opened = plan->setup->kind->open(workload, directory, err);
    /* Also after a failure, which a change may have caused. */
    if (input_verify(plan->cache, plan->options, err) && opened)
        return true;
    workload_close(workload);
    return false;
}

void workload_close(struct workload *workload)
{
    source_destroy(workload->source);
    staging_destroy(workload->staging);
    *workload = (struct workload){.plan = workload->plan};
}

bool workload_verify(const struct run_plan *plan, struct error *err)
{
    return input_verify(plan->cache, plan->setup->streamed_input, err);
}

static uint64_t position_of(const struct workload *workload)
{
    return workload->source->ops->position(workload->source);
}

static char *checkpoint_path(const struct run_plan *plan, uint64_t instructions)
{
    return xformat("%s/%s-%" PRIu64 ".checkpoint", plan->setup->checkpoints, plan->program_id, instructions);
}

bool workload_save_checkpoint(const struct workload *workload, struct error *err)
{
    const struct run_plan *plan = workload->plan;
    char *path = checkpoint_path(plan, position_of(workload));
    bool ok = workload_verify(plan, err) && file_make_directories(plan->setup->checkpoints, err) &&
              plan->setup->kind->save(workload->source->guest, plan->program_id, path, err);
    free(path);
    return ok;
}

/* A checkpoint only saves time, so in place of a damaged one the program starts again. */
bool workload_resume(struct workload *workload, const struct run_plan *plan, const char *directory, struct error *err)
{
    const struct run_setup *setup = plan->setup;
    bool ok = workload_open(workload, plan, directory, err);
    if (!ok || !setup->checkpoints || setup->skip > setup->budget.instructions)
        return ok;
    char *path = checkpoint_path(plan, setup->skip), *work = path_join(directory, WORK_DIRECTORY);
    if (path_exists(path) && (!setup->kind->restore(workload->source->guest, plan->program_id, path, err) ||
                              position_of(workload) != setup->skip)) {
        workload_close(workload);
        ok = file_remove_tree(work, err) && workload_open(workload, plan, directory, err);
    }
    free(work);
    free(path);
    return ok;
}

bool workload_skip(struct workload *workload, uint64_t *instruction_budget, struct outcome *outcome)
{
    const struct run_setup *setup = workload->plan->setup;
    struct source *source = workload->source;
    struct error err;
    uint64_t count = min_u64(setup->skip, *instruction_budget);
    bool restored = position_of(workload) == count;
    *instruction_budget -= *instruction_budget == UINT64_MAX ? 0 : count;
    if (!source->ops->skip(source, count, outcome))
        outcome_set(outcome, STATUS_FAILED, "the %s ends after %" PRIu64 " instructions, within --skip",
                    source->ops->noun, position_of(workload));
    else if (!restored && setup->checkpoints && !workload_save_checkpoint(workload, &err))
        outcome_set(outcome, STATUS_IO_ERROR, "%s", err.text);
    else if (count < setup->skip)
        outcome_set(outcome, STATUS_INSTRUCTION_LIMIT, "--max-instructions was reached within --skip");
    else
        return true;
    return false;
}
