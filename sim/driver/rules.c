/* Which options go together. */
#include "common/alloc.h"
#include "common/number.h"
#include "sim/driver/setup.h"
#include <stdio.h>
#include <string.h>

enum { IN_ORDER_ALLOCATION_MIB = 4096, TRACE_CYCLES_LIMIT = 4096 };

bool rules_forbid(const struct run_plan *plan, const char *keys, const char *rule, struct error *err)
{
    for (size_t length; *keys; keys += length + (keys[length] != 0)) {
        struct option_key key;
        length = strcspn(keys, " ");
        snprintf(key.text, sizeof key.text, "%.*s", (int)length, keys);
        if (plan_has(plan, key.text))
            return error_set(err, "--%s %s", options_find(OPTION_TABLES(sim_options), key.text)->name, rule);
    }
    return true;
}

static bool check_workload(const struct run_plan *plan, struct error *err)
{
    int count = plan_has(plan, "elf") + plan_has(plan, "program") + plan_has(plan, "workload") +
                plan_has(plan, "champsim") + plan_has(plan, "recording");
    if (count != 1)
        return error_set(err,
                         "give %s workload: --elf FILE, --program 1..22, --workload NAME, "
                         "--champsim FILE or --recording FILE",
                         count ? "only one" : "a");
    const char *kernel = plan_text(plan, "workload");
    if (!kernel)
        return rules_forbid(plan,
                            "iterations size seed distance branch_spacing pattern measure_body training_iterations",
                            "needs a generated kernel (--workload NAME)", err);
    static const char *const owners[][3] = {
        {"dependency", "distance", "applies only to --workload dependency"},
        {"branch-alias", "branch_spacing", "applies only to --workload branch-alias"},
        {"branch-pattern", "pattern", "applies only to --workload branch-pattern"},
    };
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (strcmp(kernel, owners[i][0]) != 0 && !rules_forbid(plan, owners[i][1], owners[i][2], err))
            return false;
    uint64_t distance = plan_count(plan, "distance", 1), spacing = plan_count(plan, "branch_spacing", 4);
    if (!is_power_of_two(distance) || distance > 8)
        return error_set(err, "--distance must be 1, 2, 4 or 8");
    if (!is_power_of_two(spacing) || spacing < 4 || spacing > 256)
        return error_set(err, "--branch-spacing must be a power of two from 4 to 256");
    return true;
}

static bool check_core(const struct run_plan *plan, struct error *err)
{
    if (!plan->in_order)
        return rules_forbid(plan, "predictor predictor_entries",
                            "needs --core advanced; the out-of-order core has --set branch.predictor=NAME", err) &&
               rules_forbid(plan, "fidelity memory data_memory period trace_cycles",
                            "needs an in-order core (--core single, baseline or advanced)", err);
    if (plan_count(plan, "allocation_limit_mib", 0) > IN_ORDER_ALLOCATION_MIB)
        return error_set(err, "--allocation-limit-mib must be from 128 to 4096 on an in-order core");
    if (plan_has(plan, "trace_cycles") && plan_count(plan, "max_cycles", UINT64_MAX) > TRACE_CYCLES_LIMIT)
        return error_set(err, "--trace-cycles needs --max-cycles of at most %d", TRACE_CYCLES_LIMIT);
    return rules_forbid(plan, "machine set champsim recording", "needs the out-of-order core (--core ooo)", err);
}

static bool check_window(const struct run_plan *plan, struct error *err)
{
    if (plan_has(plan, "measure_body"))
        return rules_forbid(plan, "start_pc stop_pc skip skip_to warm warmup instructions",
                            "cannot go with --measure-body, which sets the window itself", err);
    if (plan_count(plan, "training_iterations", 0))
        return error_set(err, "--training-iterations needs --measure-body");
    return !plan_has(plan, "stop_pc") ||
           rules_forbid(plan, "instructions", "cannot go with --stop-pc: each of them ends the window", err);
}

bool rules_check_options(const struct run_plan *plan, struct error *err)
{
    return check_workload(plan, err) && check_core(plan, err) && check_window(plan, err) &&
           (plan_has(plan, "max_cycles") || rules_forbid(plan, "allow_incomplete", "needs --max-cycles", err));
}
