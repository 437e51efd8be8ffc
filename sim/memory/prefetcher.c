#include "sim/memory/prefetcher.h"
#include "common/alloc.h"
#include "sim/machine/choice.h"

/* A new prefetcher is one file and one line here. */
#define PREFETCHERS(X)   \
    X(no_prefetcher_ops) \
    X(next_line_ops)     \
    X(stride_ops)

#define DECLARE(ops) extern const struct prefetcher_ops ops;
PREFETCHERS(DECLARE)

const struct prefetcher_ops no_prefetcher_ops = {.name = "none"};

const struct prefetcher_ops *prefetcher_find(const char *name, struct error *err)
{
    static const char *const *const choices[] = {PREFETCHERS(CHOICE)};
    return choice_find(choices, COUNT_OF(choices), name, err);
}
