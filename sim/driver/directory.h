/* Taking over a run's directory without harming anything of the user's. */
#ifndef SIM_DRIVER_DIRECTORY_H
#define SIM_DRIVER_DIRECTORY_H

#include "sim/driver/driver.h"

/* Makes the directory, marks it as unfinished and removes an earlier run's files. By that mark, the next claim knows
 * the files for a run's own. */
bool directory_claim(const struct run_plan *plan, const char *directory, struct error *err);
/* Removes the mark, once there is a result. */
void directory_finish(const char *directory);

#endif
