/* How a run ended. */
#ifndef SIM_MEASURE_OUTCOME_H
#define SIM_MEASURE_OUTCOME_H

#include "common/status.h"

/* Zero-initialised, it is STATUS_PENDING: nothing is decided yet. */
struct outcome {
    enum status status;
    char reason[1024];
};

/* The first bad status stands; a bad status replaces a good one. */
void outcome_set(struct outcome *outcome, enum status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Replaces any status, for a verdict that outranks those so far. */
void outcome_overrule(struct outcome *outcome, enum status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
