/* Puts each planned run's earlier results in its directory, wherever they were, and moves aside whatever else is there.
 * Nothing is deleted. */
#ifndef RUNNER_SCHEDULE_SHELF_H
#define RUNNER_SCHEDULE_SHELF_H

#include "runner/campaign/plan.h"

/* `superseded` counts the directories that are left in RESULTS/superseded/ by this call. */
bool shelf_arrange(const struct plan *plan, const char *results, size_t *superseded, struct error *err);

#endif
