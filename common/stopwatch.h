/* Host time, on a monotonic clock, which never reaches a simulated result. */
#ifndef COMMON_STOPWATCH_H
#define COMMON_STOPWATCH_H

#include <time.h>

static inline double stopwatch_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
