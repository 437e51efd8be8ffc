#include "sim/memory/event_queue.h"
#include "common/alloc.h"
#include <stdbool.h>
#include <stdlib.h>

static bool precedes(const struct memory_event *a, const struct memory_event *b)
{
    return a->cycle != b->cycle ? a->cycle < b->cycle : a->order < b->order;
}

void event_queue_schedule(struct event_queue *queue, uint64_t cycle, int action, void *subject)
{
    ARRAY_RESERVE(queue->heap, queue->capacity, queue->count + 1);
    size_t at = queue->count++;
    for (; at && cycle < queue->heap[(at - 1) / 2].cycle; at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = (struct memory_event){cycle, queue->added++, subject, action};
}

struct memory_event event_queue_pop(struct event_queue *queue)
{
    struct memory_event *heap = queue->heap, first = heap[0], last = heap[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

void event_queue_free(struct event_queue *queue)
{
    free(queue->heap);
}
