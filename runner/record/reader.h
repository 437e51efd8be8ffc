/* The reading end of the recorder's channel, which recorder/protocol.h describes. */
#ifndef RUNNER_RECORD_READER_H
#define RUNNER_RECORD_READER_H

#include "common/error.h"
#include "recorder/protocol.h"
#include <stddef.h>

struct channel_reader {
    struct channel *channel;
    int descriptor; /* above those of the standard streams */
    uint32_t consumed;
};

struct channel_chunk {
    uint64_t *words;
    size_t count;
};

/* The process is chosen by its number, or if that is 0 by `name`. */
bool channel_reader_open(struct channel_reader *reader, uint32_t process, const char *name, struct error *err);
void channel_reader_close(struct channel_reader *reader);

/* False if no chunk is ready. Otherwise it is valid until it is released. */
bool channel_reader_peek(const struct channel_reader *reader, struct channel_chunk *chunk);
void channel_reader_release(struct channel_reader *reader);
/* Returns when a chunk may be ready, or after some milliseconds. */
void channel_reader_wait(const struct channel_reader *reader);
/* A copy of the whole messages in the next chunk, even if that is still being written. The caller frees its words. */
struct channel_chunk channel_reader_rest(const struct channel_reader *reader);
/* Lets the processes that are left run on unrecorded. */
void channel_reader_stop(const struct channel_reader *reader);

/* The start of Valgrind's own messages, on one line. */
void channel_reader_messages(const struct channel_reader *reader, char *text, size_t bytes);

#endif
