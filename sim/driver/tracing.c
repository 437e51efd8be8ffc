#include "sim/driver/tracing.h"
#include "common/alloc.h"
#include "common/embedded.h"
#include "common/file.h"
#include "common/run_files.h"
#include "sim/driver/setup.h"
#include "sim/machine/pipeline.h"
#include <stdlib.h>
#include <string.h>

/* The core comes first, so that an instruction's flow is its seq. */
static const struct {
    const char *name, *path;
} domains[] = {
    {"core", "sim/domains/core.json"}, {"cache", "sim/domains/cache.json"}, {"dram", "sim/domains/dram.json"}};

static bool add_domain(const char *name, unsigned available, unsigned *chosen, struct error *err)
{
    unsigned named = !strcmp(name, "all") ? available : 0;
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        named |= !strcmp(name, domains[i].name) ? 1U << i : 0;
    if (!named)
        return error_set(err, "--domains: '%s' is not one of core, cache, dram and all", name);
    *chosen |= named & available;
    return true;
}

/* A bit for each domain. The in-order cores have no caches and no DRAM controller. */
static bool choose_domains(const struct run_plan *plan, unsigned *chosen, struct error *err)
{
    const json_t *lists = json_object_get(plan->options, "domains");
    unsigned available = plan->in_order ? 1 : (1U << COUNT_OF(domains)) - 1;
    *chosen = lists ? 0 : available;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(lists); i++) {
        char *list = xstrdup(json_string_value(json_array_get(lists, i))), *rest = list;
        for (const char *name; ok && (name = strtok_r(NULL, ", ", &rest));)
            ok = add_domain(name, available, chosen, err);
        free(list);
    }
    return ok && (*chosen & 1 || error_set(err, "--domains must include core, whose instructions the others refer to"));
}

bool tracing_check(const struct run_plan *plan, struct error *err)
{
    unsigned chosen;
    return choose_domains(plan, &chosen, err);
}

static bool keep_program(const struct elf_image *image, const char *trace, struct error *err)
{
    char *path = path_join(trace, TRACED_PROGRAM_FILE);
    bool ok = !image || file_write(path, image->data, image->bytes, err);
    free(path);
    return ok;
}

struct mt_tracer *tracing_open(const struct run_plan *plan, const char *trace, struct error *err)
{
    unsigned chosen;
    if (!choose_domains(plan, &chosen, err) || !file_make_directories(trace, err))
        return NULL;
    struct mt_domain texts[COUNT_OF(domains)];
    struct mt_options options = {
        .size = sizeof options,
        .directory = trace,
        .domains = texts,
        .partition_events = plan_count(plan, "partition_events", 0),
        .queue = !strcmp(json_get_text(plan->options, "queue", ""), "lossy") ? MT_LOSSY : MT_BLOCKING,
        .single_producer = true,
    };
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        if (chosen >> i & 1)
            texts[options.domain_count++] = (struct mt_domain){domains[i].path, embedded_find(domains[i].path)->text};
    if (!keep_program(plan->setup->image, trace, err))
        return NULL;
    struct mt_error failure;
    struct mt_tracer *tracer = mt_open(&options, &failure);
    if (!tracer && strcasestr(failure.text, "out of memory"))
        alloc_fail();
    if (!tracer)
        error_format(err, ERROR_IO, 0, "%s", failure.text);
    return tracer;
}

static json_t *describe(const struct run_plan *plan, const struct simulation *simulation)
{
    const struct run_setup *setup = plan->setup;
    const struct window *window = &simulation->window;
    bool champsim = setup->kind == WORKLOAD_CHAMPSIM;
    /* The least distances from dispatch to issue, and from writeback to commit. */
    int issue = plan->in_order ? setup->config.core != CORE_SINGLE : DISPATCH_TO_ISSUE;
    int commit = plan->in_order ? setup->config.core == CORE_ADVANCED : WRITEBACK_TO_COMMIT;
    return json_pack("{ss sI sI sI si si sb sb sO ss ss sI}", "source",
                     plan->in_order ? "inorder"
                     : champsim     ? "champsim"
                                    : "ooo",
                     "start_cycle", (json_int_t)window->start_cycle, "end_cycle", (json_int_t)window->end_cycle,
                     "width", (json_int_t)(plan->in_order ? 1 : setup->machine.core.width), "min_issue_cycles", issue,
                     "min_commit_cycles", commit, "wrong_path", !champsim, "inferred", false, "machine", plan->machine,
                     "status", status_words.names[simulation->outcome.status], "run_id", plan->run_id,
                     "retired_instructions", (json_int_t)simulation_retired(simulation));
}

void tracing_close(const struct run_plan *plan, const char *trace, struct simulation *simulation,
                   struct mt_totals *totals)
{
    json_t *description = describe(plan, simulation), *value;
    const char *key;
    json_object_foreach(description, key, value) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
        mt_describe(simulation->tracer, key, text);
        free(text);
    }
    json_decref(description);
    struct mt_error failure;
    bool closed = mt_close(simulation->tracer, totals, &failure);
    simulation->tracer = NULL;
    if (!closed) /* whatever else ended the run, the next attempt may do better */
        outcome_overrule(&simulation->outcome,
                         strcasestr(failure.text, "out of memory") ? STATUS_MEMORY_LIMIT : STATUS_IO_ERROR,
                         "tracing: %s", failure.text);
    struct error ignored; /* what is left has no end, or no window, and is refused by whatever reads it */
    if (!closed || simulation->window.phase == WINDOW_BEFORE)
        file_remove_tree(trace, &ignored);
}
