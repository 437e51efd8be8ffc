#include "common/alloc.h"
#include "common/suggest.h"
#include "reduce/analysis/module.h"
#include <string.h>

/* A new module is one file of this folder, and its name here. */
/* clang-format off */
#define MODULES(X) \
    X(diagnosis) \
    X(tma) X(tma_by_function) X(tma_by_pc) X(tma_over_time) \
    X(symptoms) X(pics) \
    X(causes) X(causes_by_line) X(causes_by_loop) X(causes_by_function) X(hot_code) \
    X(chain) X(chain_stages) X(holders) X(evictions) \
    X(wrong_path) X(wrong_path_memory) X(iq_occupancy) X(iq_samples) X(ras_cascade) X(bursts) \
    X(tma_instructions) X(mispredict_density) X(mispredict_cost) \
    X(suggestions)
/* clang-format on */

#define DECLARE(name) extern const struct module name##_module;
#define ADDRESS(name) &name##_module,

MODULES(DECLARE)

static const struct module *const modules[] = {MODULES(ADDRESS)};

size_t module_count(void)
{
    return COUNT_OF(modules);
}

const struct module *module_at(size_t index)
{
    return modules[index];
}

const struct module *module_find(const char *name, struct error *err)
{
    struct suggestion suggestion = {.word = name};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        if (!strcmp(modules[i]->name, name))
            return modules[i];
        suggestion_offer(&suggestion, modules[i]->name);
    }
    (void)error_set(err, "there is no module '%s'%s", name, suggestion_hint(&suggestion));
    return NULL;
}
