/* Counters by key: the GROUP BY of the modules. */
#ifndef REDUCE_ANALYSIS_TALLY_H
#define REDUCE_ANALYSIS_TALLY_H

#include <stddef.h>
#include <stdint.h>

/* An entry is `key_count` integers and then `value_count` counters. Entries keep the order of their first use. */
struct tally {
    size_t key_count, value_count, count, capacity;
    int64_t *entries;
    uint32_t *slots; /* an entry's number plus one, or 0 */
    size_t slot_mask;
};

struct tally *tally_create(size_t key_count, size_t value_count);
void tally_destroy(struct tally *tally);

/* The key's counters, which start at zero. The pointer is valid until another key is added. */
int64_t *tally_counters(struct tally *tally, const int64_t *key);
#define TALLY(tally, ...) tally_counters(tally, (const int64_t[]){__VA_ARGS__})

static inline const int64_t *tally_key(const struct tally *tally, size_t entry)
{
    return tally->entries + entry * (tally->key_count + tally->value_count);
}

static inline const int64_t *tally_values(const struct tally *tally, size_t entry)
{
    return tally_key(tally, entry) + tally->key_count;
}

#endif
