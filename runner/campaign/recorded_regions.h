/* What a recording's contents mean for the regions of a run. */
#ifndef RUNNER_CAMPAIGN_RECORDED_REGIONS_H
#define RUNNER_CAMPAIGN_RECORDED_REGIONS_H

#include "sim/recording/recording.h"

static inline bool recorded_thread_is_whole(const struct recorded_thread *thread)
{
    return thread->span_count == 1 && !thread->spans[0].start && thread->spans[0].end == thread->instructions;
}

/* For the options of a run with "recording". One that holds only regions gives them those, unless they place a window
 * themselves. Regions that it cannot serve are refused. `*instructions` receives the length of the run's thread. */
bool recorded_regions_adopt(json_t *values, int64_t *instructions, struct error *err);

#endif
