/* The last part of a checkpoint whose guest has a tracker: its open calls and its heap. */
#ifndef SIM_LINUX_CHECKPOINT_TRACKER_H
#define SIM_LINUX_CHECKPOINT_TRACKER_H

#include "common/input.h"
#include "sim/workload/tracker.h"

void checkpoint_put_tracker(const struct tracker *tracker, void (*put)(void *out, const void *data, size_t bytes),
                            void *out);
/* Into a new tracker. False if what it reads is cut short or makes no sense. */
bool checkpoint_get_tracker(struct tracker *tracker, struct input *in);

#endif
