/* Static timing analysis: the earliest and latest arrival at every capture, over all paths, sensitisable or not. */
#ifndef SIM_NETLIST_TIMING_H
#define SIM_NETLIST_TIMING_H

#include "sim/netlist/netlist.h"

enum constraint {
    CONSTRAINT_SETUP, /* these two set the safe period */
    CONSTRAINT_PULSE_WIDTH,
    CONSTRAINT_HOLD, /* is broken, which no period mends */
    CONSTRAINT_LOOP, /* these three leave the timing unknown */
    CONSTRAINT_OPEN_NET,
    CONSTRAINT_NO_CONTRACT,
};

struct timing_step {
    net_id net;
    unsigned arrival_ticks;
};

struct timing {
    enum constraint limit;
    char limited_at[NAME_LIMIT]; /* a pin, or a cell */
    unsigned safe_period_ticks;  /* 0 when there is none */

    /* The rest is zero when the timing is unknown. */
    struct timing_step *path; /* from a launch to the capture with the largest arrival + setup */
    size_t path_length;
    char endpoint[NAME_LIMIT];
    unsigned setup_ticks;       /* of that capture */
    unsigned pulse_width_ticks; /* the largest minimum */
    int hold_slack_ticks;       /* the least earliest arrival - (hold + 1) */
};

void timing_analyze(const struct netlist *n, struct timing *timing);
void timing_release(struct timing *timing);

#endif
