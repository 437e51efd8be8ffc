#include "sim/ooo/store_log.h"
#include "common/number.h"

static uint64_t bucket_of(uint64_t doubleword)
{
    return (doubleword ^ doubleword >> 12) % STORE_LOG_BUCKETS;
}

/* Bits 8 to 15 belong to the next doubleword. */
static unsigned byte_bits(uint64_t address, unsigned bytes)
{
    return ((1U << bytes) - 1) << address % 8;
}

void store_log_add(struct store_log *log, uint64_t seq, uint64_t address, unsigned bytes)
{
    uint64_t doubleword = address / 8;
    for (unsigned bits = byte_bits(address, bytes); bits; bits >>= 8, doubleword++) {
        uint64_t *newest = &log->newest[bucket_of(doubleword)];
        log->entries[++log->count % STORE_LOG_ENTRIES] =
            (struct store_log_entry){seq, doubleword, *newest, (uint8_t)bits};
        *newest = log->count;
    }
}

uint64_t store_log_find(const struct store_log *log, uint64_t address, unsigned bytes)
{
    uint64_t doubleword = address / 8, found = 0;
    uint64_t forgotten = log->count - min_u64(log->count, STORE_LOG_ENTRIES);
    for (unsigned bits = byte_bits(address, bytes); bits; bits >>= 8, doubleword++) {
        for (uint64_t at = log->newest[bucket_of(doubleword)]; at > max_u64(forgotten, found);) {
            const struct store_log_entry *entry = &log->entries[at % STORE_LOG_ENTRIES];
            if (entry->doubleword == doubleword && entry->bytes & bits)
                found = at;
            at = entry->older;
        }
    }
    return found ? log->entries[found % STORE_LOG_ENTRIES].seq : UINT64_MAX;
}
