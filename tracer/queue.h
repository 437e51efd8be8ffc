/* The bounded queue between the producers and the writer thread. One producer at a time may use it. */
#ifndef TRACER_QUEUE_H
#define TRACER_QUEUE_H

#include "tracer/microtracer.h"
#include "tracer/partition.h"
#include <pthread.h>
#include <stdatomic.h>

struct trace_batch {
    struct trace_batch *next;
    int table;
    size_t rows;
    bool seals; /* the last of its partition */
    _Alignas(64) uint64_t words[TRACE_BATCH_WORDS];
};

/* Where a table's next row goes. */
struct trace_stream {
    uint64_t *next, *end;
    size_t row_words;
    struct trace_batch *batch;
};

struct trace_queue {
    /* The producer's. */
    struct trace_stream *streams;
    int stream_count;
    uint64_t rows, dropped, rows_until_cut;

    /* Fixed once started. */
    struct mt_options options;
    struct trace_batch *batches;
    size_t wake_count;
    pthread_t thread;

    /* Under the lock. */
    _Alignas(64) pthread_mutex_t lock;
    pthread_cond_t work, space;
    struct trace_batch *first, *last, *spare;
    size_t waiting;
    bool closing;

    /* The writer's. */
    struct trace_output *output;
    struct error err;
    atomic_bool failed;
};

bool trace_queue_start(struct trace_queue *queue, const struct trace_domains *domains, const struct mt_options *options,
                       struct error *err);
/* Writes what is left, ends the thread and frees the queue. */
bool trace_queue_stop(struct trace_queue *queue, struct mt_totals *totals, struct error *err);
bool trace_queue_refill(struct trace_queue *queue, int table);
void trace_queue_cut(struct trace_queue *queue);

/* Space for a row, with its id filled in; null if the row is dropped. trace_queue_commit must follow a row. */
static inline uint64_t *trace_queue_row(struct trace_queue *queue, int table)
{
    struct trace_stream *stream = &queue->streams[table];
    if (__builtin_expect(stream->next == stream->end, 0) && !trace_queue_refill(queue, table))
        return NULL;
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
