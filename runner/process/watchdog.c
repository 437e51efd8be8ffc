#include "runner/process/watchdog.h"
#include "runner/process/liveness.h"
#include <time.h>

enum { NANOSECONDS = 1000000000 };

static void *watch(void *context)
{
    struct watchdog *watchdog = context;
    for (struct awake_clock clock = {0}; clock.seconds < watchdog->seconds; awake_clock_tick(&clock)) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        long later = now.tv_nsec + AWAKE_TICK_MILLISECONDS * 1000000L;
        struct timespec until = {now.tv_sec + later / NANOSECONDS, later % NANOSECONDS};
        if (sem_clockwait(&watchdog->stopped, CLOCK_MONOTONIC, &until) == 0)
            return NULL;
    }
    watchdog->expire(watchdog->text);
    return NULL;
}

void watchdog_start(struct watchdog *watchdog)
{
    sem_init(&watchdog->stopped, 0, 0);
    watchdog->running = pthread_create(&watchdog->thread, NULL, watch, watchdog) == 0;
}

void watchdog_stop(struct watchdog *watchdog)
{
    sem_post(&watchdog->stopped);
    if (watchdog->running)
        pthread_join(watchdog->thread, NULL);
    sem_destroy(&watchdog->stopped);
}
