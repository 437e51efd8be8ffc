/* The inside of a plan: runs whose command has not been recorded yet. */
#ifndef RUNNER_CAMPAIGN_PLAN_RECORDED_H
#define RUNNER_CAMPAIGN_PLAN_RECORDED_H

#include "runner/campaign/plan.h"

/* Checks all that does not depend on the recording, and gives the run its command and an id that stands in. */
bool plan_add_unrecorded(struct plan *plan, struct planned_run *run, size_t machine, struct error *err);

/* What it needs of plan.c. `sentences` has one a line, and may be null. */
bool plan_check_region_window(const struct run_options *options, struct error *err);
void plan_note_unused(struct plan *plan, const struct planned_run *run, const char *sentences);

#endif
