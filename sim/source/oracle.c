#include "sim/source/oracle.h"
#include "common/alloc.h"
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
static bool pass(struct source *source, struct source_record *record, struct outcome *outcome)
{
    struct guest *guest = source->guest;
    const struct insn *insn = space_fetch(guest->oracle.space, guest->oracle.pc);
    record->pc = guest->oracle.pc;
    record->length = insn->length;
    record->control = insn->control;
    record->access_bytes = insn->access_bytes;
    record->load_count = insn->unit == UNIT_LOAD;
    record->store_count = insn->unit == UNIT_STORE || insn->unit == UNIT_ATOMIC;
    struct step step;
    if (guest_step(guest, &step, outcome) != GUEST_RUNNING)
        return false;
    record->loads[0] = record->stores[0] = step.address;
    record->next_pc = guest->oracle.pc;
    record->taken = record->control == CONTROL_CONDITIONAL ? record->next_pc != record->pc + record->length
                                                           : record->control != CONTROL_NONE;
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
    .pass = pass,
    .position = position,
    .destroy = destroy,
};

struct source *oracle_source_create(struct guest *guest)
{
    struct source *source = xmalloc(sizeof *source);
    *source = (struct source){&oracle_source_ops, guest};
    return source;
}
