/* Telling that another process has stalled, and not that this one was suspended.
 *
 * An awake clock counts only the time in which its own process ran. No clock of the kernel's does that, so its owner
 * ticks it often, and a long gap between ticks counts as a short one. That covers SIGSTOP, a frozen control group and a
 * paused virtual machine alike.
 *
 * On such a clock, a process that gives no sign of life is first silent, and at the stall limit lost. */
#ifndef RUNNER_PROCESS_LIVENESS_H
#define RUNNER_PROCESS_LIVENESS_H

#include "runner/process/message.h"

/* Tick at least this often. */
enum { AWAKE_TICK_MILLISECONDS = 100 };

/* Zero-initialised, it starts at its first tick. */
struct awake_clock {
    double seconds, ticked_at;
};

/* Returns the seconds that it added. */
double awake_clock_tick(struct awake_clock *clock);

enum liveness_state { LIVENESS_ALIVE, LIVENESS_SILENT, LIVENESS_LOST };

struct liveness {
    enum liveness_state state;
    double seen_seconds; /* the last sign of life, which the owner sets */
};

/* After how long a process is silent. */
double liveness_notice_seconds(double stall_seconds);
/* True if the state has changed. Lost is final. */
bool liveness_update(struct liveness *liveness, double now_seconds, double stall_seconds);
/* Tells the user of the state that `who`, a slot or a rank, has just entered. */
struct event liveness_event(const struct liveness *liveness, const char *who, double stall_seconds);

#endif
