/* What the files behind sim/source/recorded.h share. */
#ifndef SIM_SOURCE_RECORDED_READER_H
#define SIM_SOURCE_RECORDED_READER_H

#include "sim/source/code_cache.h"
#include "sim/source/recorded.h"
#include "sim/source/unrun_code.h"

struct recorded_reader {
    struct source source;
    char *path;
    struct recording *recording;
    const struct recorded_thread *thread;
    struct recording_cursor *cursor;
    struct code_cache cache;

    uint64_t position;
    uint64_t skipped_to; /* where `skip` or `skip_to` last left it */
    struct recorded_step step;
    const struct cracked_block *block; /* the step's; null until the cursor has been put at the position */
    uint32_t index;                    /* of the next instruction in it, or its count */
    bool ended, failed;
    struct error failure;
    uint64_t joined_addresses[CRACK_LIMIT_ACCESSES]; /* of the first of several rounds */

    struct recording_cursor *scout; /* it reads ahead for code; null until the wrong path first lacks some */
    uint64_t scouted;               /* its position */
    struct unrun_code unrun;        /* read when the scout is made */

    struct recorded_trace *trace; /* null unless one has begun */
};

/* recorded_trace.c */
extern const struct source_trace_ops recorded_trace_ops;
void recorded_trace_destroy(struct recorded_trace *trace);

#endif
