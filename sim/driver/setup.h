/* The driver's own form of a plan, and the steps that resolve it. */
#ifndef SIM_DRIVER_SETUP_H
#define SIM_DRIVER_SETUP_H

#include "sim/driver/driver.h"
#include "sim/inorder/config.h"
#include "sim/machine/machine.h"
#include "sim/measure/window.h"
#include "sim/workload/bare.h"

enum workload_kind { WORKLOAD_LINUX, WORKLOAD_BARE, WORKLOAD_CHAMPSIM };

struct run_setup {
    enum workload_kind kind;
    const struct elf_image *image; /* the cache's, or `assembled`; null for a trace */
    struct elf_image assembled;
    struct kernel kernel;
    struct bare_verdict verdict;
    struct window_plan window;

    struct inorder_config config;
    struct machine machine;
};

static inline bool plan_has(const struct run_plan *plan, const char *key)
{
    return json_object_get(plan->options, key) != NULL;
}

static inline const char *plan_text(const struct run_plan *plan, const char *key)
{
    return json_get_text(plan->options, key, NULL);
}

static inline uint64_t plan_count(const struct run_plan *plan, const char *key, uint64_t fallback)
{
    return (uint64_t)json_get_integer(plan->options, key, (int64_t)fallback);
}

/* Whether the option's value is a path, or a list of them. That of --machine is one unless it names a preset. */
bool plan_option_is_path(const struct option_spec *spec, const json_t *value);

/* The rules that need no file: which options go together. */
bool rules_check_options(const struct run_plan *plan, struct error *err);
/* Refuses any of the space-separated `keys` that is given: "--KEY `rule`". */
bool rules_forbid(const struct run_plan *plan, const char *keys, const char *rule, struct error *err);

/* Each fills its part of the setup and the inputs, and adds its defaults to the options. */
bool resolve_core(struct run_plan *plan, struct input_cache *cache, struct error *err);
bool resolve_workload(struct run_plan *plan, struct input_cache *cache, struct error *err);
bool resolve_window(struct run_plan *plan, struct error *err);

#endif
