#include "reduce/analysis/tally.h"
#include "common/alloc.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOTS = 1024 };

struct tally *tally_create(size_t key_count, size_t value_count)
{
    struct tally *tally = xcalloc(1, sizeof *tally);
    *tally = (struct tally){.key_count = key_count, .value_count = value_count, .slot_mask = FIRST_SLOTS - 1};
    tally->slots = xcalloc(FIRST_SLOTS, sizeof *tally->slots);
    return tally;
}

void tally_destroy(struct tally *tally)
{
    if (!tally)
        return;
    free(tally->entries);
    free(tally->slots);
    free(tally);
}

static inline bool has_key(const struct tally *tally, size_t entry, const int64_t *key)
{
    const int64_t *stored = tally_key(tally, entry);
    for (size_t i = 0; i < tally->key_count; i++)
        if (stored[i] != key[i])
            return false;
    return true;
}

/* The slot that holds the key, or the free one where it belongs. */
static inline uint32_t *find_slot(const struct tally *tally, const int64_t *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < tally->key_count; i++)
        hash = (hash + (uint64_t)key[i]) * 0x9e3779b97f4a7c15U;
    size_t at = hash >> 32 & tally->slot_mask;
    while (tally->slots[at] && !has_key(tally, tally->slots[at] - 1, key))
        at = (at + 1) & tally->slot_mask;
    return &tally->slots[at];
}

static void add_entry(struct tally *tally, const int64_t *key)
{
    size_t width = tally->key_count + tally->value_count;
    ARRAY_RESERVE(tally->entries, tally->capacity, (tally->count + 1) * width);
    memcpy(tally->entries + tally->count * width, key, tally->key_count * sizeof *key);
    size_t first_unplaced = tally->count++;
    if (tally->count * 2 > tally->slot_mask) {
        free(tally->slots);
        tally->slot_mask = tally->slot_mask * 2 + 1;
        tally->slots = xcalloc(tally->slot_mask + 1, sizeof *tally->slots);
        first_unplaced = 0;
    }
    for (size_t entry = first_unplaced; entry < tally->count; entry++)
        *find_slot(tally, tally_key(tally, entry)) = (uint32_t)entry + 1;
}

int64_t *tally_counters(struct tally *tally, const int64_t *key)
{
    uint32_t slot = *find_slot(tally, key);
    if (!slot)
        add_entry(tally, key);
    return (int64_t *)tally_values(tally, (slot ? slot : tally->count) - 1);
}
