/* What a request's options ask for, checked. */
#ifndef RUNNER_RECORD_PLAN_H
#define RUNNER_RECORD_PLAN_H

#include "sim/recording/writer.h"

struct record_marker {
    const char *option; /* "--start-pc" */
    const char *symbol; /* null if it is an address */
    uint64_t address;
    bool is_given;
};

/* Its texts belong to the options. */
struct record_plan {
    struct recording_cut cut;
    struct record_marker markers[MARKER_COUNT];
    uint32_t process;         /* 0 if it is chosen by name */
    const char *process_name; /* or null */
    bool is_process_given;
};

bool record_plan_read(struct record_plan *plan, const json_t *options, struct error *err);

#endif
