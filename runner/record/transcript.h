/* Turns the recorder's messages into a recording of the process's last image. */
#ifndef RUNNER_RECORD_TRANSCRIPT_H
#define RUNNER_RECORD_TRANSCRIPT_H

#include "compiler/map/builder.h"
#include "runner/record/allocations.h"
#include "runner/record/blocks.h"
#include "runner/record/plan.h"
#include "runner/record/symbols.h"

struct transcript_image {
    struct recording_writer *writer;
    struct map_builder *map;
    struct sent_blocks blocks;
    struct allocations allocations;
    struct code_mapping *mappings;
    size_t mapping_count, mapping_capacity;
    uint32_t thread, thread_count;
    bool is_marked[MARKER_COUNT];
};

struct transcript {
    const struct record_plan *plan;
    const char *output;
    struct channel *channel; /* for its watches */
    struct transcript_image image;
    uint32_t image_count;
    uint64_t earlier_instructions; /* of the images before */
};

/* After a failure it must still be released. */
bool transcript_begin(struct transcript *transcript, const struct record_plan *plan, const char *output,
                      struct channel *channel, struct error *err);
void transcript_release(struct transcript *transcript);
/* Takes whole messages. */
bool transcript_read(struct transcript *transcript, const uint64_t *words, size_t count, struct error *err);
bool transcript_finish(struct transcript *transcript, const json_t *notes, struct error *err);

/* "0x10914a (main+0x12 in /usr/bin/x)". The caller frees it. */
char *transcript_describe(const struct transcript *transcript, uint64_t pc);

#endif
