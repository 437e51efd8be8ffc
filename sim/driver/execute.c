/* Carries a plan out, within its allocation limit, and judges how the run ended. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "common/run_files.h"
#include "common/stopwatch.h"
#include "sim/driver/directory.h"
#include "sim/driver/result.h"
#include "sim/driver/setup.h"
#include "sim/driver/source.h"
#include "sim/driver/tracing.h"
#include "sim/inorder/behavioral.h"
#include "sim/inorder/inorder.h"
#include "sim/netlist/reference.h"
#include "sim/ooo/ooo.h"
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Given back when memory runs out, so that the result can be written even under a limit that is not ours. */
enum { RESERVE_BYTES = 1 << 20 };

struct execution {
    const struct run_plan *plan;
    const char *directory;
    struct driver_hooks hooks;
    int lock;
    struct rlimit former_limit;
    void *reserve;
    struct simulation simulation;
    struct host_times times;
};

static void lift_allocation_limit(struct execution *run)
{
    alloc_set_handler(NULL, NULL);
    setrlimit(RLIMIT_AS, &run->former_limit);
    free(run->reserve);
    run->reserve = NULL;
}

static void end_without_memory(void *context)
{
    struct execution *run = context;
    lift_allocation_limit(run);
    char *reason = plan_has(run->plan, "allocation_limit_mib")
                       ? xformat("the simulator needed more than its allocation limit of %" PRIu64 " MiB",
                                 plan_count(run->plan, "allocation_limit_mib", 0))
                       : xstrdup("the host had no memory left");
    json_t *result = driver_empty_result(run->plan, STATUS_MEMORY_LIMIT, reason);
    result_add_host(result, &run->times, &run->simulation, NULL);
    struct error err;
    directory_release(run->directory, run->lock, driver_write_result(run->plan, result, run->directory, &err));
    run->hooks.out_of_memory(run->hooks.context, result);
    free(reason);
}

static void impose_allocation_limit(struct execution *run)
{
    getrlimit(RLIMIT_AS, &run->former_limit);
    run->reserve = xmalloc(RESERVE_BYTES);
    if (run->hooks.out_of_memory)
        alloc_set_handler(end_without_memory, run);
    if (!DRIVER_LIMITS_ALLOCATION || !plan_has(run->plan, "allocation_limit_mib"))
        return;
    /* A second arena would reserve 64 MiB of address space for the tracer's thread. */
    mallopt(M_ARENA_MAX, 1);
    struct rlimit limit = run->former_limit;
    limit.rlim_cur = min_u64(limit.rlim_cur, plan_count(run->plan, "allocation_limit_mib", 0) << 20);
    setrlimit(RLIMIT_AS, &limit);
}

static void judge_unopened_window(const struct run_plan *plan, struct simulation *simulation)
{
    const struct window *window = &simulation->window;
    const char *end = simulation->outcome.status == STATUS_CYCLE_LIMIT ? "--max-cycles"
                      : simulation->guest                              ? "the end of the program"
                                                                       : "the end of the trace";
    const char *marker = json_get_text(plan->options, "start_pc", "body_begin");
    if (window->before < window->plan.warmup || window->plan.start_pc == WINDOW_UNSET)
        outcome_overrule(&simulation->outcome, STATUS_FAILED,
                         "nothing was measured: %s came after %" PRIu64 " instructions, within --warmup", end,
                         window->before);
    else
        outcome_overrule(&simulation->outcome, STATUS_FAILED, "the start marker %s was not reached before %s", marker,
                         end);
}

/* The core knows how the run ended; whether that is what was asked for is decided here. */
static void judge(const struct run_plan *plan, struct simulation *simulation)
{
    const struct window *window = &simulation->window;
    struct outcome *outcome = &simulation->outcome;
    if (simulation->processed_events > simulation->budget.events) /* if only in the last cycle */
        simulation_stop(simulation, STATUS_EVENT_LIMIT);
    bool prefix = outcome->status == STATUS_CYCLE_LIMIT && plan_has(plan, "allow_incomplete");
    if (!prefix && outcome->status != STATUS_PASSED)
        return;
    if (window->phase == WINDOW_BEFORE)
        judge_unopened_window(plan, simulation);
    else if (prefix)
        outcome->status = STATUS_PREFIX;
    else if (window->phase == WINDOW_OPEN && window->plan.stop_pc != WINDOW_UNSET)
        outcome_set(outcome, STATUS_FAILED, "the stop marker %s was not reached after the window opened",
                    json_get_text(plan->options, "stop_pc", "body_end"));
    else if (window->phase == WINDOW_OPEN && window->plan.instructions != WINDOW_UNSET)
        outcome_set(outcome, STATUS_PASSED,
                    "the program ended after %" PRIu64 " of the %" PRIu64 " instructions to measure",
                    simulation_retired(simulation), window->plan.instructions);
}

static struct model *create_model(const struct model_setup *setup, void *context)
{
    (void)context;
    return setup->config->fidelity == FIDELITY_REFERENCE ? reference_create(setup) : behavioral_create(setup);
}

/* False if the run ended before the core could start. */
static bool simulate(struct execution *run, json_t *cycle_trace)
{
    const struct run_setup *setup = run->plan->setup;
    struct simulation *simulation = &run->simulation;
    double start = stopwatch_seconds();
    bool started = source_skip(run->plan, simulation);
    if (started) {
        window_init(&simulation->window, &setup->window);
        if (setup->in_order)
            inorder_run(simulation, &setup->config, cycle_trace, create_model, NULL);
        else
            ooo_run(simulation, &setup->machine);
        judge(run->plan, simulation);
    }
    run->times.execution_seconds = stopwatch_seconds() - start;
    return started;
}

static json_t *measure(struct execution *run, const char *trace)
{
    const struct run_plan *plan = run->plan;
    struct simulation *simulation = &run->simulation;
    json_t *cycle_trace = plan_has(plan, "trace_cycles") ? json_array() : NULL;
    bool started = simulate(run, cycle_trace);
    struct mt_totals totals = {0};
    if (simulation->tracer)
        tracing_close(plan, trace, simulation, &totals);
    json_t *result = driver_empty_result(plan, simulation->outcome.status, simulation->outcome.reason);
    if (started)
        result_add_counters(result, plan, simulation);
    result_add_guest(result, plan, simulation->guest);
    result_add_host(result, &run->times, simulation, plan_has(plan, "trace") ? &totals : NULL);
    if (cycle_trace)
        json_object_set_new(result, "cycle_trace", cycle_trace);
    return result;
}

static json_t *prepare_and_measure(struct execution *run, struct error *err)
{
    const struct run_plan *plan = run->plan;
    struct simulation *simulation = &run->simulation;
    *simulation = (struct simulation){.budget = {.cycles = plan_count(plan, "max_cycles", UINT64_MAX),
                                                 .events = plan_count(plan, "max_events", UINT64_MAX),
                                                 .instructions = plan_count(plan, "max_instructions", UINT64_MAX)},
                                      .observations = json_object()};
    char *trace = path_join(run->directory, TRACE_DIRECTORY);
    double start = stopwatch_seconds();
    bool ready = source_open(plan, run->directory, simulation, err) &&
                 (!plan_has(plan, "trace") || (simulation->tracer = tracing_open(plan, trace, err)));
    run->times.setup_seconds = stopwatch_seconds() - start;
    json_t *result = NULL;
    if (ready)
        result = measure(run, trace);
    else if (err->kind != ERROR_INPUT)
        result = driver_empty_result(plan, err->kind == ERROR_IO ? STATUS_IO_ERROR : STATUS_FAILED, err->text);
    source_close(simulation);
    json_decref(simulation->observations);
    free(trace);
    return result;
}

json_t *driver_execute(const struct run_plan *plan, const char *directory, const struct driver_hooks *hooks,
                       struct error *err)
{
    struct execution run = {.plan = plan, .directory = directory, .lock = directory_claim(plan, directory, err)};
    if (run.lock < 0)
        return NULL;
    if (hooks)
        run.hooks = *hooks;
    impose_allocation_limit(&run);
    json_t *result = prepare_and_measure(&run, err);
    lift_allocation_limit(&run);
    if (result && !driver_write_result(plan, result, directory, err)) {
        json_decref(result);
        result = NULL;
    }
    directory_release(directory, run.lock, result != NULL);
    return result;
}
