/* Says what a pipeline that has stopped committing waits for. */
#include "sim/ooo/stages.h"
#include <inttypes.h>
#include <stdio.h>

static void describe_wait(const struct core *core, const struct uop *head, char *text, size_t capacity)
{
    static const char *const waits[] = {[UOP_WAITING] = "an operand",
                                        [UOP_SCHEDULED] = "an operand",
                                        [UOP_READY] = "a functional unit",
                                        [UOP_BLOCKED] = "older stores to drain",
                                        [UOP_ISSUED] = "its result"};
    if (head->state == UOP_ISSUED && unit_loads(head->insn.unit))
        snprintf(text, capacity, "the L1D to bring address %#" PRIx64, uop_load(core, head)->op.address);
    else
        snprintf(text, capacity, "%s", waits[head->state]);
}

void watchdog_report_deadlock(struct core *core)
{
    char subject[256], wait[64], text[64] = "a trace record";
    const struct uop *head = uop_at(core, core->head);
    if (core->head == core->dispatched) {
        snprintf(subject, sizeof subject,
                 "the reorder buffer is empty, and the front end at pc %#" PRIx64 " waits for %s", core->frontend.pc,
                 core->blocked == QUEUE_SQ             ? "a store to drain"
                 : core->frontend.fetch_cycle == NEVER ? "the L1I"
                                                       : "a redirect");
    } else {
        if (core->source_has.oracle)
            insn_disassemble(&head->insn, head->pc, text, sizeof text);
        describe_wait(core, head, wait, sizeof wait);
        snprintf(subject, sizeof subject, "the oldest instruction (%s at pc %#" PRIx64 ") waits for %s", text, head->pc,
                 wait);
    }
    const struct machine *machine = &core->machine;
    outcome_set(&core->simulation->outcome, STATUS_DEADLOCK,
                "no commit since cycle %" PRIu64 ": %s; in use: ROB %u of %u, IQ %u of %u, LQ %u of %u, SQ %u of %u",
                core->last_commit, subject, machine->core.rob - core->free[QUEUE_ROB], machine->core.rob,
                machine->core.iq - core->free[QUEUE_IQ], machine->core.iq, machine->core.lq - core->free[QUEUE_LQ],
                machine->core.lq, machine->core.sq - core->free[QUEUE_SQ], machine->core.sq);
}
