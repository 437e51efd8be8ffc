/* Host time, which never reaches a simulated result. */
#ifndef SIM_MEASURE_STOPWATCH_H
#define SIM_MEASURE_STOPWATCH_H

#include <time.h>

static inline double stopwatch_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
