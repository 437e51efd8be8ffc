#include "tracer/queue.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum { DEFAULT_PARTITION_ROWS = 1 << 20, DEFAULT_QUEUE_BYTES = 4 << 20, WRITER_STACK_BYTES = 1 << 20 };

static void write_batch(struct trace_queue *queue, const struct trace_batch *batch)
{
    if (queue->failed)
        return;
    if (!trace_output_add(queue->output, batch->table, batch->words, batch->rows, &queue->err) ||
        (batch->seals && !trace_output_seal(queue->output, &queue->err)))
        queue->failed = true;
    else if (batch->seals && queue->options.sealed)
        queue->options.sealed(queue->options.context, trace_output_partitions(queue->output) - 1);
}

/* After a failure it goes on handing batches back, so that no producer waits for ever. */
static void *writer_main(void *argument)
{
    struct trace_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->first || !queue->closing) {
        struct trace_batch *batch = queue->first;
        if (!batch) {
            pthread_cond_wait(&queue->work, &queue->lock);
            continue;
        }
        queue->first = batch->next;
        queue->waiting--;
        pthread_mutex_unlock(&queue->lock);
        write_batch(queue, batch);
        pthread_mutex_lock(&queue->lock);
        batch->next = queue->spare;
        queue->spare = batch;
        if (queue->waiting <= queue->wake_count)
            pthread_cond_signal(&queue->space);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* The lock is held. Waking the writer costs about as much as a batch does, so it sleeps until several wait. */
static void submit(struct trace_queue *queue, struct trace_stream *stream, bool seals)
{
    struct trace_batch *batch = stream->batch;
    batch->rows = (size_t)(stream->next - batch->words) / stream->row_words;
    batch->seals = seals;
    batch->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
    stream->batch = NULL;
    stream->next = stream->end = NULL;
    if (++queue->waiting >= queue->wake_count || seals)
        pthread_cond_signal(&queue->work);
}

/* A stream keeps its full batch until it has another, so a partition with rows always has a batch left to seal it. */
bool trace_queue_refill(struct trace_queue *queue, int table)
{
    struct trace_stream *stream = &queue->streams[table];
    pthread_mutex_lock(&queue->lock);
    while (!queue->spare) {
        pthread_cond_signal(&queue->work);
        if (queue->options.queue == MT_LOSSY)
            break;
        pthread_cond_wait(&queue->space, &queue->lock);
    }
    struct trace_batch *batch = queue->spare;
    if (batch) {
        queue->spare = batch->next;
        if (stream->batch)
            submit(queue, stream, false);
        batch->table = table;
        stream->batch = batch;
        stream->next = batch->words;
        stream->end = batch->words + TRACE_BATCH_WORDS / stream->row_words * stream->row_words;
    }
    pthread_mutex_unlock(&queue->lock);
    queue->dropped += !batch;
    return batch != NULL;
}

void trace_queue_cut(struct trace_queue *queue)
{
    int last = queue->stream_count - 1;
    while (last >= 0 && !queue->streams[last].batch)
        last--;
    pthread_mutex_lock(&queue->lock);
    for (int table = 0; table <= last; table++)
        if (queue->streams[table].batch)
            submit(queue, &queue->streams[table], table == last);
    pthread_mutex_unlock(&queue->lock);
    queue->rows_until_cut = queue->options.partition_events;
}

static void release(struct trace_queue *queue)
{
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->work);
    pthread_cond_destroy(&queue->space);
    trace_output_destroy(queue->output);
    free(queue->streams);
    free(queue->batches);
}

/* The thread blocks every signal: they belong to the simulator. Returns an errno value. */
static int start_thread(struct trace_queue *queue)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WRITER_STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int number = pthread_create(&queue->thread, &attributes, writer_main, queue);
    /* A host program with large thread-local data needs the usual stack. */
    if (number == EINVAL)
        number = pthread_create(&queue->thread, NULL, writer_main, queue);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return number;
}

bool trace_queue_start(struct trace_queue *queue, const struct trace_domains *domains, const struct mt_options *options,
                       struct error *err)
{
    *queue = (struct trace_queue){.options = *options, .stream_count = domains->table_count};
    if (!options->partition_events)
        queue->options.partition_events = DEFAULT_PARTITION_ROWS;
    queue->rows_until_cut = queue->options.partition_events;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->work, NULL);
    pthread_cond_init(&queue->space, NULL);

    size_t queued = (options->queue_bytes ? options->queue_bytes : DEFAULT_QUEUE_BYTES) / sizeof *queue->batches + 1;
    size_t count = queued; /* and one that each written table is filling */
    for (int table = 0; table < domains->table_count; table++)
        count += domains->tables[table].columns.count > 0;
    queue->wake_count = queued / 4;
    if (count <= SIZE_MAX / sizeof *queue->batches)
        queue->batches = aligned_alloc(_Alignof(struct trace_batch), count * sizeof *queue->batches);
    queue->streams = calloc((size_t)domains->table_count, sizeof *queue->streams);
    queue->output = trace_output_create(options->directory, domains);
    int number = ENOMEM;
    if (queue->batches && queue->streams && queue->output) {
        for (size_t i = 0; i < count; i++)
            queue->batches[i].next = i + 1 < count ? &queue->batches[i + 1] : NULL;
        queue->spare = queue->batches;
        for (int table = 0; table < domains->table_count; table++)
            queue->streams[table].row_words = (size_t)domains->tables[table].row_words;
        number = start_thread(queue);
    }
    if (number == 0)
        return true;
    release(queue);
    return error_system(err, ERROR_IO, number, "cannot start the trace's writer");
}

bool trace_queue_stop(struct trace_queue *queue, struct mt_totals *totals, struct error *err)
{
    trace_queue_cut(queue);
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    *totals = (struct mt_totals){queue->rows, queue->dropped, trace_output_partitions(queue->output),
                                 trace_output_bytes(queue->output)};
    release(queue);
    if (queue->failed)
        *err = queue->err;
    return !queue->failed;
}
