/* Taking over a run's directory without harming anything of the user's. */
#ifndef SIM_DRIVER_DIRECTORY_H
#define SIM_DRIVER_DIRECTORY_H

#include "sim/driver/driver.h"

/* Makes the directory, locks it and removes an earlier run's files. Returns the lock, or -1. */
int directory_claim(const struct run_plan *plan, const char *directory, struct error *err);
/* Unless `finished`, a mark stays behind, by which the next claim knows the files for a run's own. */
void directory_release(const char *directory, int lock, bool finished);

#endif
