/* A keeper decides which of one thread's steps are encoded, and drops the chunks that it turns out not to need. */
#ifndef SIM_RECORDING_KEEPER_H
#define SIM_RECORDING_KEEPER_H

#include "sim/recording/blocks.h"
#include "sim/recording/part_file.h"
#include "sim/recording/writer.h"

/* A core fetches past the end of a window, by far less than this with the largest buffers that a machine can have. */
enum { KEPT_TAIL = 1 << 16 };

/* What the keepers of all threads share. */
struct keeper_context {
    struct recording_cut cut;
    uint64_t markers[MARKER_COUNT]; /* 0 until they are known */
    struct part_file *file;
};

struct keeper_step {
    const struct block *block;
    uint64_t position, clock;
};

/* It holds for the later steps too, up to one that has a marker or goes beyond the position `until`. */
struct keeper_decision {
    bool keeps;
    bool starts_chunk;
    uint64_t until;
};

struct keeper;

struct keeper_ops {
    /* Before the step is encoded. */
    struct keeper_decision (*decide)(struct keeper *keeper, struct keeper_step step);
    /* The thread's chunks are all in the file, and those that are not wanted go now. False if none is left. */
    bool (*end)(struct keeper *keeper, uint64_t instructions, bool is_busiest, struct error *err);
    void (*destroy)(struct keeper *keeper);
};

/* A kind of keeper embeds this as its first member. */
struct keeper {
    const struct keeper_ops *ops;
    const struct keeper_context *context;
    uint32_t thread;
    struct projection *projection;  /* to which the steps between decisions are added; may be null */
    bool has_reached[MARKER_COUNT]; /* at a time when the marker counted */
};

/* Keeps the cut's window, which may be everything. */
struct keeper *window_keeper_create(const struct keeper_context *context, uint32_t thread);
/* Keeps representative regions, and adds their list to the file. */
struct keeper *region_keeper_create(const struct keeper_context *context, uint32_t thread);

/* Never above RECORDING_LIMIT_INSTRUCTIONS, which no position reaches. */
static inline uint64_t capped_sum(uint64_t a, uint64_t b)
{
    const uint64_t limit = RECORDING_LIMIT_INSTRUCTIONS;
    return a >= limit || b >= limit - a ? limit : a + b;
}

#endif
