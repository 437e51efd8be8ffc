/* The limit on a run's address space, and whose limit it was when memory ran out. */
#ifndef SIM_DRIVER_ALLOCATION_H
#define SIM_DRIVER_ALLOCATION_H

#include "sim/measure/outcome.h"
#include <stdint.h>
#include <sys/resource.h>

struct allocation_limit {
    uint64_t mib; /* 0 for none */
    struct rlimit former;
    void *reserve; /* given back when memory runs out, so that a result can be written under any limit */
};

/* Binds the whole process until it is lifted. */
void allocation_impose(struct allocation_limit *limit, uint64_t mib);
void allocation_lift(struct allocation_limit *limit);
/* After memory has run out and the limit is lifted: gives the outcome, and whether the host was the cause. */
bool allocation_blame(const struct allocation_limit *limit, struct outcome *outcome);
/* 0 if the host does not say. */
uint64_t allocation_peak_resident_kib(void);

#endif
