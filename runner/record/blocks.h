/* The blocks that the recorder has defined in one image, and the writer's numbers for them. A run that stops short of a
 * block's end is, to the writer, a block of its own. */
#ifndef RUNNER_RECORD_BLOCKS_H
#define RUNNER_RECORD_BLOCKS_H

#include "recorder/protocol.h"
#include "sim/recording/writer.h"

/* The last two ways in which a block ran: a string instruction takes turns between two. */
struct block_runs {
    uint64_t headers[2];
    uint32_t numbers[2];
};

struct sent_blocks {
    struct block_runs *runs;
    struct message_block **definitions; /* each with the rest of its message after it */
    size_t count, runs_capacity, definitions_capacity;
};

void sent_blocks_release(struct sent_blocks *blocks);

/* Each of these is false if the message makes no sense. */
bool sent_blocks_define(struct sent_blocks *blocks, uint64_t header, const uint64_t *payload);
/* Makes `runs` know a header of MESSAGE_RUN. */
bool sent_blocks_learn(struct sent_blocks *blocks, struct recording_writer *writer, uint64_t header);
/* The header of the run that a MESSAGE_FAULT stands for, or 0 if no instruction ran. */
bool sent_blocks_before_fault(const struct sent_blocks *blocks, uint64_t header, const uint64_t *payload,
                              uint64_t *run_header);

/* The writer's number for the run with this header. False if it has to be learnt, or is no run. */
static inline bool sent_blocks_find(const struct sent_blocks *blocks, uint64_t header, uint32_t *number)
{
    if (MESSAGE_NUMBER(header) >= blocks->count)
        return false;
    const struct block_runs *runs = &blocks->runs[MESSAGE_NUMBER(header)];
    bool is_second = runs->headers[0] != header;
    *number = runs->numbers[is_second];
    return !is_second || runs->headers[1] == header;
}

#endif
