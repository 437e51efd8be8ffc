/* The bounded queue between the producers and the writer thread. One producer at a time may use it.
 *
 * The producer encodes each batch itself, while it is in its own cache: that costs less than handing rows, which are
 * eight times the size, to another core. The writer takes checksums and waits for the disk. */
#ifndef TRACER_QUEUE_H
#define TRACER_QUEUE_H

#include "tracer/boundary.h"
#include "tracer/output.h"
#include <pthread.h>
#include <stdatomic.h>

struct trace_buffer {
    struct trace_buffer *next;
    bool seals; /* the last of its partition */
    struct trace_bundle bundle;
};

/* A table's batch of rows, and where the next goes. */
struct trace_stream {
    uint64_t *next, *end, *words;
    size_t row_words;
};

struct trace_queue {
    /* The producer's. */
    struct trace_stream *streams;
    struct trace_buffer *filling;
    uint64_t rows, dropped, rows_until_cut;
    bool stopping;

    /* Fixed once started. */
    struct mt_options options;
    const struct trace_domains *domains;
    struct trace_buffer *buffers;
    size_t wake_count;
    pthread_t thread;

    /* Under the lock. */
    _Alignas(64) pthread_mutex_t lock;
    pthread_cond_t work, space;
    struct trace_buffer *first, *last, *spare;
    size_t waiting;
    bool closing;

    /* The writer's. */
    struct trace_output *output;
    struct trace_failure failure;
    atomic_bool failed;
};

bool trace_queue_start(struct trace_queue *queue, const struct trace_domains *domains, const struct mt_options *options,
                       struct trace_failure *failure);
/* Writes what is left, ends the thread and frees the queue. */
bool trace_queue_stop(struct trace_queue *queue, struct mt_totals *totals, struct trace_failure *failure);
void trace_queue_flush(struct trace_queue *queue, int table);
void trace_queue_cut(struct trace_queue *queue);

/* Space for a row, with its id filled in. trace_queue_commit must follow. */
static inline uint64_t *trace_queue_row(struct trace_queue *queue, int table)
{
    struct trace_stream *stream = &queue->streams[table];
    if (__builtin_expect(stream->next == stream->end, 0))
        trace_queue_flush(queue, table);
    uint64_t *row = stream->next;
    stream->next += stream->row_words;
    row[ROW_ID] = queue->rows++;
    return row;
}

static inline void trace_queue_commit(struct trace_queue *queue)
{
    if (__builtin_expect(--queue->rows_until_cut == 0, 0))
        trace_queue_cut(queue);
}

#endif
