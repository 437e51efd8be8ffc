#include "sim/ooo/store_log.h"
#include "common/number.h"

static uint64_t bucket_of(uint64_t doubleword)
{
    return (doubleword ^ doubleword >> 12) % STORE_LOG_BUCKETS;
}

/* Of the first `bytes` from `address` on, a bit for each that lies in the same doubleword. */
static unsigned byte_bits(uint64_t address, uint64_t bytes)
{
    return ((1U << min_u64(bytes, 8)) - 1) << address % 8 & 0xff;
}

void store_log_add(struct store_log *log, uint64_t seq, uint64_t address, unsigned bytes)
{
    for (uint64_t from = address; from - address < bytes; from = (from | 7) + 1) {
        uint64_t doubleword = from / 8, bits = byte_bits(from, address + bytes - from);
        uint64_t *newest = &log->newest[bucket_of(doubleword)];
        log->entries[++log->count % STORE_LOG_ENTRIES] =
            (struct store_log_entry){seq, doubleword, *newest, (uint8_t)bits};
        *newest = log->count;
    }
}

uint64_t store_log_find(const struct store_log *log, uint64_t address, unsigned bytes)
{
    uint64_t found = 0;
    uint64_t forgotten = log->count - min_u64(log->count, STORE_LOG_ENTRIES);
    for (uint64_t from = address; from - address < bytes; from = (from | 7) + 1) {
        uint64_t doubleword = from / 8, bits = byte_bits(from, address + bytes - from);
        for (uint64_t at = log->newest[bucket_of(doubleword)]; at > max_u64(forgotten, found);) {
            const struct store_log_entry *entry = &log->entries[at % STORE_LOG_ENTRIES];
            if (entry->doubleword == doubleword && entry->bytes & bits)
                found = at;
            at = entry->older;
        }
    }
    return found ? log->entries[found % STORE_LOG_ENTRIES].seq : UINT64_MAX;
}
