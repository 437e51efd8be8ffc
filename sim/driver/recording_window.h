/* The window of a recording that was cut, which holds only some spans of its thread. */
#ifndef SIM_DRIVER_RECORDING_WINDOW_H
#define SIM_DRIVER_RECORDING_WINDOW_H

#include "sim/driver/driver.h"
#include "sim/recording/recording.h"

/* Gives a plan that does not say where its window starts the one that the recording was cut for. False if the plan's
 * own is sure to need what the recording lacks. The options stay as they are. */
bool recording_window_fit(struct run_plan *plan, struct recording *recording, uint32_t thread, struct error *err);

#endif
