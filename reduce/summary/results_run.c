/* What became of one run of a campaign, with its repeats and confirmations. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/lease.h"
#include "reduce/summary/confirmations.h"
#include "reduce/summary/results.h"
#include <stdlib.h>
#include <string.h>

static void set_status(struct results_run *run, enum status status, char *reason)
{
    free(run->reason);
    run->status = status;
    run->reason = reason;
}

static void add_cost(struct results_run *run, const struct run_result *result)
{
    run->costs = xrealloc(run->costs, (run->cost_count + 1) * sizeof *run->costs);
    run->costs[run->cost_count++] = result->host;
}

static void read_repeats(struct results_run *run)
{
    int64_t warmups = run->entry.host_warmups;
    for (int64_t i = 0; i < warmups + run->entry.repetitions && status_is_good(run->status); i++) {
        char *directory = record_repeat_directory(run->directory, i, warmups);
        const char *name = directory + strlen(run->directory) + 1, *differs;
        struct record repeat = record_read(directory, run->entry.run_id, false);
        if (repeat.status == STATUS_PENDING)
            set_status(run, STATUS_INTERRUPTED, xformat("%s has not run", name));
        else if (!repeat.simulated)
            set_status(run, repeat.status, xformat("%s: %s", name, repeat.reason));
        else if ((differs = run_result_difference(&run->result, &repeat.result)))
            set_status(run, STATUS_MISMATCH, xformat("%s differs from the first run in %s", name, differs));
        else if (i >= warmups)
            add_cost(run, &repeat.result);
        record_free(&repeat);
        free(directory);
    }
}

/* A confirmation that failed is a result like any other, but one that the host has spoilt is work left. */
static void check_confirmations(struct results_run *run)
{
    struct confirmations list;
    struct error err;
    if (!confirmations_open(&list, run->directory, run->entry.confirm, &err))
        set_status(run, STATUS_IO_ERROR, xstrdup(err.text));
    for (size_t i = 0; i < list.count && status_is_good(run->status); i++) {
        struct record record = confirmation_read(&list.at[i]);
        if (record.status == STATUS_IO_ERROR)
            set_status(run, STATUS_IO_ERROR,
                       xformat("%s: %s", list.at[i].directory + strlen(run->directory) + 1, record.reason));
        record_free(&record);
    }
    lease_unfence_text(run->reason);
    confirmations_close(&list);
}

struct results_run results_run_read(const char *results_directory, const struct run_entry *entry)
{
    char *directory = results_run_directory(results_directory, entry->benchmark, entry->machine);
    struct record record = record_read(directory, entry->run_id, entry->traced);
    const char *replay = record.result.replay ? record.result.replay : record.request.replay;
    struct results_run run = {.benchmark = entry->benchmark,
                              .machine = entry->machine,
                              .entry = *entry,
                              .directory = directory,
                              .status = record.status,
                              .reason = record.reason,
                              .replay = xstrdup(replay && record.status != STATUS_PENDING ? replay : ""),
                              .result = record.result};
    run_request_release(&record.request);
    if (run.result.status != STATUS_PENDING)
        add_cost(&run, &run.result);
    read_repeats(&run);
    if (status_is_good(run.status))
        check_confirmations(&run);
    run.analysed = entry->traced && status_is_good(run.status);
    if (status_is_good(run.status))
        run_result_trim(&run.result);
    else
        run_result_release(&run.result);
    return run;
}

void results_run_free(struct results_run *run)
{
    run_result_release(&run->result);
    free(run->costs);
    free(run->directory);
    free(run->reason);
    free(run->replay);
}

char *results_run_directory(const char *directory, const char *benchmark, const char *machine)
{
    char *relative = xformat(RUNS_DIRECTORY "/%s/%s", benchmark, machine), *path = path_join(directory, relative);
    free(relative);
    return path;
}
