#include "common/numbering.h"

#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

static uint32_t *find_slot(const struct numbering *numbering, int64_t key)
{
    uint64_t state = (uint64_t)key;
    for (uint64_t i = random_next(&state);; i++) {
        uint32_t *slot = &numbering->slots[i & (numbering->slot_count - 1)];
        if (!*slot || numbering->keys[*slot - 1] == key)
            return slot;
    }
}

static void grow(struct numbering *numbering)
{
    if (numbering->count > INT32_MAX)
        alloc_fail();
    free(numbering->slots);
    numbering->slot_count = max_u64(64, 2 * numbering->slot_count);
    numbering->slots = xcalloc(numbering->slot_count, sizeof *numbering->slots);
    numbering->keys = xrealloc(numbering->keys, numbering->slot_count / 2 * sizeof *numbering->keys);
    for (size_t i = 0; i < numbering->count; i++)
        *find_slot(numbering, numbering->keys[i]) = (uint32_t)i + 1;
}

size_t numbering_add(struct numbering *numbering, int64_t key)
{
    if (numbering->count >= numbering->slot_count / 2)
        grow(numbering);
    uint32_t *slot = find_slot(numbering, key);
    if (!*slot) {
        numbering->keys[numbering->count++] = key;
        *slot = (uint32_t)numbering->count;
    }
    return *slot - 1;
}

size_t numbering_find(const struct numbering *numbering, int64_t key)
{
    uint32_t slot = numbering->count ? *find_slot(numbering, key) : 0;
    return slot ? slot - 1 : NUMBERING_NONE;
}

void numbering_release(struct numbering *numbering)
{
    free(numbering->keys);
    free(numbering->slots);
    *numbering = (struct numbering){0};
}
