#include "runner/process/liveness.h"
#include "common/stopwatch.h"
#include <math.h>

static const double longest_tick_seconds = 0.25, longest_notice_seconds = 5;

double awake_clock_tick(struct awake_clock *clock)
{
    double now = stopwatch_seconds();
    double added = clock->ticked_at ? fmin(now - clock->ticked_at, longest_tick_seconds) : 0;
    clock->ticked_at = now;
    clock->seconds += added;
    return added;
}

double liveness_notice_seconds(double stall_seconds)
{
    return fmin(stall_seconds / 2, longest_notice_seconds);
}

bool liveness_update(struct liveness *liveness, double now_seconds, double stall_seconds)
{
    enum liveness_state former = liveness->state;
    double unseen_seconds = now_seconds - liveness->seen_seconds;
    if (former == LIVENESS_LOST || unseen_seconds >= stall_seconds)
        liveness->state = LIVENESS_LOST;
    else
        liveness->state = unseen_seconds >= liveness_notice_seconds(stall_seconds) ? LIVENESS_SILENT : LIVENESS_ALIVE;
    return liveness->state != former;
}

struct event liveness_event(const struct liveness *liveness, const char *who, double stall_seconds)
{
    if (liveness->state == LIVENESS_ALIVE)
        return event_with_text(EVENT_WARNING, "%s answers again", who);
    if (liveness->state == LIVENESS_SILENT)
        return event_with_text(EVENT_WARNING, "%s does not answer; it has %g s in all (--stall-seconds)", who,
                               stall_seconds);
    return event_with_text(EVENT_LOST, "%s has not answered for %g s, and is given up", who, stall_seconds);
}
