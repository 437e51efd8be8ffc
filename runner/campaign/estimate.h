/* What a plan will cost in host time and disk space, before anything has run. */
#ifndef RUNNER_CAMPAIGN_ESTIMATE_H
#define RUNNER_CAMPAIGN_ESTIMATE_H

#include "reduce/table.h"
#include "runner/campaign/plan.h"

/* A row for each run; the notes have the totals. */
struct table *estimate_table(const struct plan *plan);
/* The disk space of the runs whose length is known, while this many tasks are at work. */
int64_t estimate_disk_bytes(const struct plan *plan, int tasks);

/* A guess at the host time of one simulation with these options; generous where the program's length is unknown. */
double estimate_host_seconds(const struct run_options *options);

#endif
