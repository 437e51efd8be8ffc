#include "sim/driver/allocation.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/driver/driver.h"
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { RESERVE_BYTES = 1 << 20 };

void allocation_impose(struct allocation_limit *limit, uint64_t mib)
{
    *limit = (struct allocation_limit){.mib = DRIVER_LIMITS_ALLOCATION ? mib : 0, .reserve = xmalloc(RESERVE_BYTES)};
    getrlimit(RLIMIT_AS, &limit->former);
    if (!limit->mib)
        return;
    /* A second arena would reserve 64 MiB of address space for the tracer's thread. */
    mallopt(M_ARENA_MAX, 1);
    setrlimit(RLIMIT_AS, &(struct rlimit){min_u64(limit->former.rlim_cur, mib << 20), limit->former.rlim_max});
}

void allocation_lift(struct allocation_limit *limit)
{
    setrlimit(RLIMIT_AS, &limit->former);
    free(limit->reserve);
    limit->reserve = NULL;
}

static uint64_t process_status_kib(const char *key)
{
    FILE *status = fopen("/proc/self/status", "re");
    uint64_t kib = 0;
    for (char line[256]; status && !kib && fgets(line, sizeof line, status);)
        if (!strncmp(line, key, strlen(key)))
            kib = strtoull(line + strlen(key), NULL, 10);
    if (status)
        fclose(status);
    return kib;
}

/* Not getrusage, whose figure is at least that of the process that started this one. */
uint64_t allocation_peak_resident_kib(void)
{
    return process_status_kib("VmHWM:");
}

/* A host refuses memory by ulimit -v, by ulimit -d or by its rule for overcommitting. Asking for it tests all three. */
static bool host_grants(const struct allocation_limit *limit)
{
    uint64_t bytes = limit->mib << 20, used = (process_status_kib("VmSize:") << 10) + RESERVE_BYTES;
    if (limit->former.rlim_cur < bytes)
        return false;
    if (used >= bytes)
        return true;
    void *rest = mmap(NULL, bytes - used, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return rest != MAP_FAILED && munmap(rest, bytes - used) == 0;
}

bool allocation_blame(const struct allocation_limit *limit, struct outcome *outcome)
{
    bool own = limit->mib && host_grants(limit);
    if (own)
        outcome_overrule(outcome, STATUS_MEMORY_LIMIT,
                         "the simulator needed more than its allocation limit of %" PRIu64 " MiB", limit->mib);
    else if (limit->former.rlim_cur != RLIM_INFINITY && (!limit->mib || limit->former.rlim_cur < limit->mib << 20))
        outcome_overrule(outcome, STATUS_MEMORY_LIMIT,
                         "the host had no memory left: it limits a process to %" PRIu64 " MiB (ulimit -v)",
                         (uint64_t)limit->former.rlim_cur >> 20);
    else
        outcome_overrule(outcome, STATUS_MEMORY_LIMIT, "the host had no memory left");
    return !own;
}
