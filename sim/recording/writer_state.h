/* A recording that is being written, for the files of this folder. */
#ifndef SIM_RECORDING_WRITER_STATE_H
#define SIM_RECORDING_WRITER_STATE_H

#include "sim/recording/calls.h"
#include "sim/recording/chunk.h"
#include "sim/recording/heap_log.h"
#include "sim/recording/keeper.h"

/* A thread's kept steps wait as they came until they make a chunk, so that one encoder serves all threads. */
struct writer_thread {
    uint64_t position;
    uint64_t until; /* a step that goes beyond this position needs a decision */
    bool keeps;
    struct projection *projection;
    struct bytes steps, addresses;
    struct open_calls calls;

    uint32_t number;
    struct keeper *keeper; /* null for a thread that is not wanted */
    struct part chunk;     /* the one that the steps will make */
    struct bytes first_calls;
    bool awaits_successor; /* its last chunk is in the file, without a next_pc */
    struct allocator_visit visit;
    struct recorded_range stack;
};

struct recording_writer {
    struct writer_thread *thread; /* the one that runs */
    struct block_table blocks;

    struct writer_thread **threads; /* by number; null for one that has not run */
    size_t thread_capacity;
    uint64_t turn_clock, turn_position; /* when the running thread's turn began */
    struct bytes turns;
    size_t waiting_bytes; /* of the buffers of the threads that do not run */

    enum instruction_set set;
    struct keeper_context context;
    struct part_file file;
    struct chunk_encoder encoder;
    struct heap_log heap;
    struct recorded_range program_break;
    bool has_allocations;

    bool has_ended;
    uint32_t *kept_blocks;
    size_t kept_block_count;
    struct numbering return_addresses;
};

void writer_close_chunk(struct recording_writer *writer, struct writer_thread *thread);
/* Notes the running thread's turn, and begins another. */
void writer_end_turn(struct recording_writer *writer);
/* The clocks of the steps that are in the file or wait to be. */
struct ranges writer_kept_clocks(const struct recording_writer *writer);

#endif
