#include "common/status.h"

const struct status_traits status_traits[STATUS_COUNT] = {
    [STATUS_PENDING] = {.unfinished = true, .retried = true},
    [STATUS_PASSED] = {.good = true, .success = true},
    [STATUS_REGION] = {.good = true, .success = true},
    [STATUS_PREFIX] = {.success = true, .limit = LIMIT_CYCLES},
    [STATUS_CYCLE_LIMIT] = {.limit = LIMIT_CYCLES},
    [STATUS_INSTRUCTION_LIMIT] = {.limit = LIMIT_INSTRUCTIONS},
    [STATUS_EVENT_LIMIT] = {.limit = LIMIT_EVENTS},
    [STATUS_OUTPUT_LIMIT] = {.limit = LIMIT_OUTPUT_MIB},
    [STATUS_MEMORY_LIMIT] = {.limit = LIMIT_ALLOCATION_MIB},
    [STATUS_TIMEOUT] = {.limit = LIMIT_SECONDS},
    [STATUS_CRASHED] = {.retried = true},
    [STATUS_INTERRUPTED] = {.unfinished = true, .retried = true},
    [STATUS_IO_ERROR] = {.retried = true},
};
