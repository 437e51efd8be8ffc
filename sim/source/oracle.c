#include "sim/source/oracle.h"
#include "common/alloc.h"
#include <stdlib.h>

static bool skip(struct source *source, uint64_t until, struct outcome *outcome)
{
    return guest_fast_forward(source->guest, until, outcome) == GUEST_RUNNING;
}

static uint64_t position(const struct source *source)
{
    return source->guest->oracle.retired;
}

static void destroy(struct source *source)
{
    source->guest->ops->destroy(source->guest);
    free(source);
}

const struct source_ops oracle_source_ops = {
    .noun = "program",
    .capabilities = {.oracle = true, .wrong_path = true, .operations = true},
    .skip = skip,
    .position = position,
    .destroy = destroy,
};

struct source *oracle_source_create(struct guest *guest)
{
    struct source *source = xmalloc(sizeof *source);
    *source = (struct source){&oracle_source_ops, guest};
    return source;
}
