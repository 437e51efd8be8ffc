#include "reduce/modules/registry.h"
#include "common/alloc.h"
#include "common/suggest.h"
#include <string.h>

#define ADDRESS(name) &name##_module,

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

const struct table *analysis_table(struct analysis *analysis, const char *name, struct error *err)
{
    const struct module *module = module_find(name, err);
    return module ? analysis_run_module(analysis, module, err) : NULL;
}
