/* The heap's blocks as a recording stores them: in batches, in the order in which they end, with clocks for times. */
#ifndef SIM_RECORDING_LIFETIMES_H
#define SIM_RECORDING_LIFETIMES_H

#include "sim/recording/part_file.h"

enum { LIFETIME_SECTIONS = 5, LIFETIME_BATCH = 1 << 16 };

struct lifetime {
    uint64_t address, bytes;
    struct recorded_range clocks; /* one that is never freed ends after the run does */
    uint32_t stack;
    enum allocator allocator;
};

/* A zeroed struct is empty. */
struct lifetime_batch {
    struct bytes sections[LIFETIME_SECTIONS];
    struct lifetime previous;
    struct recorded_range clocks;
    size_t count;
};

/* A batch that becomes full goes to the file. */
void lifetimes_add(struct lifetime_batch *batch, struct part_file *file, const struct lifetime *lifetime);
void lifetimes_flush(struct lifetime_batch *batch, struct part_file *file);
/* `visit` is false for one that makes no sense. */
bool lifetimes_read(struct part_file *file, const struct part *part,
                    bool (*visit)(void *context, const struct lifetime *lifetime), void *context, struct error *err);

#endif
