/* Follows a recorded program's heap, and writes down each block that a kept instruction may have seen. */
#ifndef SIM_RECORDING_HEAP_LOG_H
#define SIM_RECORDING_HEAP_LOG_H

#include "sim/recording/lifetimes.h"
#include "sim/workload/heap.h"

/* A thread's outermost call of an allocator. What it gives back is held until it returns, or makes another block. */
struct allocator_visit {
    bool is_open;
    uint64_t clock;
    /* The innermost calls, as in struct call_stack. They get a number only if a block is made, since numbers run out.
     */
    struct call_frame frames[1 + HEAP_FRAMES];
    size_t depth;
    enum { RELEASE_NONE, RELEASE_FREE, RELEASE_UNMAP } release;
    struct recorded_range released;
};

struct heap_log {
    struct part_file *file;
    struct heap heap; /* with clocks for seqs */
    struct lifetime_batch batch;
    uint64_t kept_until; /* no instruction from this clock on has been kept; the writer sets it */
    uint64_t written, written_when_sifted;
    bool *stack_is_used;
    const struct ranges *kept_clocks; /* while it sifts */
};

void heap_log_init(struct heap_log *log, struct part_file *file);
void heap_log_release(struct heap_log *log);

/* `clock` is that of the thread's next instruction. */
void heap_log_enter(struct heap_log *log, struct allocator_visit *visit, const struct call_stack *calls,
                    uint64_t clock);
/* Another thread may have had the bytes until this one's turn began, at `turn_clock`. */
void heap_log_allocate(struct heap_log *log, struct allocator_visit *visit, enum allocator allocator, uint64_t address,
                       uint64_t bytes, uint64_t turn_clock, uint64_t clock);
void heap_log_free(struct heap_log *log, struct allocator_visit *visit, uint64_t address, uint64_t clock);
void heap_log_unmap(struct heap_log *log, struct allocator_visit *visit, struct recorded_range range, uint64_t clock);
void heap_log_leave(struct heap_log *log, struct allocator_visit *visit, uint64_t clock);

/* Whether so much has been written, and chunks dropped, that it is time to sift. */
bool heap_log_has_grown(const struct heap_log *log);
/* Writes the log anew, with only the blocks that are live at some of these clocks. */
void heap_log_sift(struct heap_log *log, const struct ranges *kept_clocks);
/* The run is over: writes the blocks that are still live, and the stacks. */
void heap_log_end(struct heap_log *log, const struct ranges *kept_clocks, uint64_t clock);

#endif
