#include "sim/memory/replacement.h"
#include "common/alloc.h"
#include "sim/machine/choice.h"

/* A new policy is one file and one line here. */
#define POLICIES(X) \
    X(lru_ops)      \
    X(srrip_ops)

#define DECLARE(ops) extern const struct replacement_ops ops;
POLICIES(DECLARE)

const struct replacement_ops *replacement_find(const char *name, struct error *err)
{
    static const char *const *const choices[] = {POLICIES(CHOICE)};
    return choice_find(choices, COUNT_OF(choices), name, err);
}
