/* What is due to happen in the memory system: by cycle, and within a cycle in the order in which it was added. */
#ifndef SIM_MEMORY_AGENDA_H
#define SIM_MEMORY_AGENDA_H

#include <stddef.h>
#include <stdint.h>

struct appointment {
    uint64_t cycle, order;
    void *subject;
    int action;
};

/* A binary heap. All zero is empty. */
struct agenda {
    struct appointment *heap;
    size_t count, capacity;
    uint64_t added;
};

void agenda_add(struct agenda *agenda, uint64_t cycle, int action, void *subject);
struct appointment agenda_take(struct agenda *agenda);
void agenda_free(struct agenda *agenda);

static inline uint64_t agenda_next_cycle(const struct agenda *agenda)
{
    return agenda->count ? agenda->heap[0].cycle : UINT64_MAX;
}

#endif
