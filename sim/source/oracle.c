#include "sim/source/oracle.h"
#include "common/alloc.h"
#include "sim/source/batch.h"
#include <stdlib.h>

static bool skip(struct source *source, uint64_t until, struct outcome *outcome)
{
    return guest_fast_forward(source->guest, until, outcome) == GUEST_RUNNING;
}

static bool skip_to(struct source *source, uint64_t pc, uint64_t until, struct outcome *outcome)
{
    return guest_fast_forward_to(source->guest, pc, until, outcome) == GUEST_RUNNING;
}

/* An atomic counts as a store, since it asks for its line in order to write it. */
static bool observe(struct source *source, size_t count, struct source_batch *restrict batch, struct outcome *outcome)
{
    struct guest *guest = source->guest;
    for (; count > 0; count--) {
        uint64_t pc = guest->oracle.pc;
        const struct insn *insn = space_fetch(guest->oracle.space, pc); /* which the step may free */
        uint8_t length = insn->length, control = insn->control, bytes = insn->access_bytes;
        enum access_kind kind = insn->unit == UNIT_LOAD ? ACCESS_LOAD : ACCESS_STORE;
        struct step step;
        if (guest_step(guest, &step, outcome) != GUEST_RUNNING)
            return false;
        uint64_t next_pc = guest->oracle.pc;
        bool taken = (control != CONTROL_CONDITIONAL) | (next_pc != pc + length);
        batch_add_fetch(batch, pc);
        batch_add_data(batch, (struct batch_access){step.address, pc, kind}, bytes);
        batch_add_branch(batch, (struct batch_branch){pc, next_pc, control, length, taken});
    }
    return true;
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
    .skip_to = skip_to,
    .observe = observe,
    .position = position,
    .destroy = destroy,
};

struct source *oracle_source_create(struct guest *guest)
{
    struct source *source = xmalloc(sizeof *source);
    *source = (struct source){&oracle_source_ops, guest};
    return source;
}
