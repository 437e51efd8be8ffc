/* Where a simulation's instructions come from: a guest or a trace. */
#ifndef SIM_DRIVER_SOURCE_H
#define SIM_DRIVER_SOURCE_H

#include "sim/driver/driver.h"
#include "sim/measure/simulation.h"
#include "sim/workload/guest.h"

/* Makes the directory `work`, and fills it from the paths of --files. */
bool source_stage_files(const json_t *files, const char *work, struct error *err);
/* Sets the simulation's guest or trace, with the guest's files in `directory`. A guest starts after
 * --skip if there is a checkpoint for that. */
bool source_open(const struct run_plan *plan, const char *directory, struct simulation *simulation, struct error *err);
/* ERROR_IO if an input that is read while the source runs has changed. source_open has checked the others. */
bool source_verify(const struct run_plan *plan, struct error *err);
/* Carries out --skip, and takes it from the budget. False, with the outcome set, if the run ends there. */
bool source_skip(const struct run_plan *plan, struct simulation *simulation);
/* Adds the guest, as it is now, to the plan's --checkpoints. */
bool source_save_checkpoint(const struct run_plan *plan, struct guest *guest, struct error *err);
void source_close(struct simulation *simulation);

#endif
