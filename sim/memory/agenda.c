#include "sim/memory/agenda.h"
#include "common/alloc.h"
#include <stdbool.h>
#include <stdlib.h>

static bool precedes(const struct appointment *a, const struct appointment *b)
{
    return a->cycle != b->cycle ? a->cycle < b->cycle : a->order < b->order;
}

void agenda_add(struct agenda *agenda, uint64_t cycle, int action, void *subject)
{
    ARRAY_RESERVE(agenda->heap, agenda->capacity, agenda->count + 1);
    size_t at = agenda->count++;
    for (; at && cycle < agenda->heap[(at - 1) / 2].cycle; at = (at - 1) / 2)
        agenda->heap[at] = agenda->heap[(at - 1) / 2];
    agenda->heap[at] = (struct appointment){cycle, agenda->added++, subject, action};
}

struct appointment agenda_take(struct agenda *agenda)
{
    struct appointment *heap = agenda->heap, first = heap[0], last = heap[--agenda->count];
    size_t at = 0;
    for (size_t child = 1; child < agenda->count; at = child, child = 2 * at + 1) {
        child += child + 1 < agenda->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

void agenda_free(struct agenda *agenda)
{
    free(agenda->heap);
}
