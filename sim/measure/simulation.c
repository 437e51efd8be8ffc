#include "sim/measure/simulation.h"
#include <assert.h>
#include <inttypes.h>

void simulation_stop(struct simulation *simulation, enum status status)
{
    struct outcome *outcome = &simulation->outcome;
    switch (status) {
    case STATUS_REGION:
        outcome_set(outcome, status, "measured %" PRIu64 " instructions", simulation->window.attempts);
        break;
    case STATUS_CYCLE_LIMIT:
        outcome_set(outcome, status, "the limit of %" PRIu64 " cycles was reached", simulation->budget.cycles);
        break;
    case STATUS_EVENT_LIMIT:
        outcome_set(outcome, status, "the limit of %" PRIu64 " events was reached", simulation->budget.events);
        break;
    case STATUS_INSTRUCTION_LIMIT:
        outcome_set(outcome, status, "the limit of --max-instructions was reached");
        break;
    default:
        assert(status == STATUS_IO_ERROR);
        outcome_set(outcome, status, "the trace could not be written");
    }
}
