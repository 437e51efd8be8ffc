/* Measuring a run's best fixes, by simulating each on the local cores. */
#ifndef RUNNER_CLI_CONFIRM_H
#define RUNNER_CLI_CONFIRM_H

#include "reduce/analysis/run_view.h"

/* Simulates those of the first `candidates` that have no measurement, `jobs` at a time. The view shows the results,
 * which are stored with the run if they can be. A simulation that fails is one of the results, but is not stored.
 * `*complete` says that none did. */
bool confirm_fixes(struct run_view *view, size_t candidates, int jobs, bool *complete, struct error *err);

#endif
