/* sim/driver/workload.h in terms of a simulation's guest. */
#ifndef SIM_DRIVER_SOURCE_H
#define SIM_DRIVER_SOURCE_H

#include "sim/driver/driver.h"
#include "sim/measure/simulation.h"
#include "sim/workload/guest.h"

/* Makes the directory `work`, and fills it from the paths of --files. */
bool source_stage_files(const json_t *files, const char *work, struct error *err);
bool source_open(const struct run_plan *plan, const char *directory, struct simulation *simulation, struct error *err);
bool source_verify(const struct run_plan *plan, struct error *err);
bool source_save_checkpoint(const struct run_plan *plan, struct guest *guest, struct error *err);
void source_close(struct simulation *simulation);

#endif
