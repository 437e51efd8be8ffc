/* The last committed stores, from which the trace learns whose data a load read after the store had left its queue.
 * On a faster machine the two may be in flight together, and replay has to know. */
#ifndef SIM_OOO_STORE_LOG_H
#define SIM_OOO_STORE_LOG_H

#include <stdint.h>

enum { STORE_LOG_ENTRIES = 1024, STORE_LOG_BUCKETS = 4096 };

/* All zero is empty. An entry covers one aligned doubleword, and is named by its number, from 1. */
struct store_log {
    uint64_t count;
    uint64_t newest[STORE_LOG_BUCKETS];
    struct store_log_entry {
        uint64_t seq, doubleword, older;
        uint8_t bytes; /* a bit for each */
    } entries[STORE_LOG_ENTRIES];
};

void store_log_add(struct store_log *log, uint64_t seq, uint64_t address, unsigned bytes);
/* The seq of the youngest logged store to any of these bytes, or UINT64_MAX. */
uint64_t store_log_find(const struct store_log *log, uint64_t address, unsigned bytes);

#endif
