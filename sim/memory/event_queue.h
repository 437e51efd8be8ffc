/* What is due to happen in the memory system: by cycle, and within a cycle in the order in which it was added. */
#ifndef SIM_MEMORY_EVENT_QUEUE_H
#define SIM_MEMORY_EVENT_QUEUE_H

#include <stddef.h>
#include <stdint.h>

struct memory_event {
    uint64_t cycle, order;
    void *subject;
    int action;
};

/* A binary heap. All zero is empty. */
struct event_queue {
    struct memory_event *heap;
    size_t count, capacity;
    uint64_t added;
};

void event_queue_schedule(struct event_queue *queue, uint64_t cycle, int action, void *subject);
struct memory_event event_queue_pop(struct event_queue *queue);
void event_queue_free(struct event_queue *queue);

static inline uint64_t event_queue_next_cycle(const struct event_queue *queue)
{
    return queue->count ? queue->heap[0].cycle : UINT64_MAX;
}

#endif
