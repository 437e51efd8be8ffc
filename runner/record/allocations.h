/* What the calls of a recorded program's allocators do to its heap, as docs/mfir.md defines it. */
#ifndef RUNNER_RECORD_ALLOCATIONS_H
#define RUNNER_RECORD_ALLOCATIONS_H

#include "recorder/protocol.h"
#include "sim/recording/writer.h"

struct open_allocation {
    uint32_t thread, function;
    uint64_t arguments[MESSAGE_ARGUMENTS];
};

struct allocations {
    struct open_allocation *open; /* at most one a thread */
    size_t open_count, open_capacity;
    uint64_t *anonymous; /* where anonymous mappings start */
    size_t anonymous_count, anonymous_capacity;
};

void allocations_release(struct allocations *allocations);

/* False unless a function of this name is an allocator. */
bool allocations_watch(const char *name, uint64_t pc, struct channel_watch *watch);
/* These are false if the call makes no sense. `result` is null for a call that never returned. */
bool allocations_enter(struct allocations *allocations, struct recording_writer *writer, uint32_t thread,
                       uint32_t function, const uint64_t *arguments);
bool allocations_leave(struct allocations *allocations, struct recording_writer *writer, uint32_t thread,
                       const uint64_t *result);

#endif
