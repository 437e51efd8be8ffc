#include "runner/cli/summarize.h"
#include "runner/process/lock.h"

static bool run_reduce(struct invocation *call, struct error *err)
{
    const char *directory = invocation_operand(call, 0);
    json_t *campaign = results_read_campaign(directory, err);
    struct lock *lock = campaign ? lock_acquire(directory, err) : NULL;
    bool ok = lock && cli_summarize(call, directory, true, err);
    lock_release(lock);
    json_decref(campaign);
    return ok;
}

const struct command reduce_command = {
    .name = "reduce",
    .operands = "RESULTS",
    .summary = "rebuild a campaign's summary/ and print its main tables",
    .details =
        "It reads each run's result and stored tables, and simulates nothing. The exit status is that of status.",
    .example = "microflow reduce results/quickstart",
    .run = run_reduce,
};
