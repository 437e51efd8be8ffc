#include "reduce/whatif/misses.h"
#include "common/alloc.h"
#include <stdlib.h>

enum { REMEMBERED = 1 << 18 };

struct misses {
    struct mfir_scan scan;
    size_t row;
    struct miss latest[REMEMBERED];
};

struct misses *misses_open(struct mfir *mfir)
{
    struct misses *misses = xcalloc(1, sizeof *misses);
    mfir_scan_begin(&misses->scan, mfir, MFIR_REQUESTS,
                    MFIR_COLUMN(REQUESTS_FLOW) | MFIR_COLUMN(REQUESTS_SEQ) | MFIR_COLUMN(REQUESTS_CACHE) |
                        MFIR_COLUMN(REQUESTS_LEVEL) | MFIR_COLUMN(REQUESTS_ACQUIRE) | MFIR_COLUMN(REQUESTS_END));
    return misses;
}

void misses_close(struct misses *misses)
{
    mfir_scan_end(&misses->scan);
    free(misses);
}

/* A row at a time, so that what is remembered does not depend on where the shards were cut. */
static void read_until(struct misses *misses, int64_t cycle)
{
    const int64_t *const *column = misses->scan.column;
    for (;; misses->row++) {
        if (misses->row == misses->scan.rows) {
            misses->row = 0;
            if (!mfir_scan_next(&misses->scan))
                return;
        }
        size_t i = misses->row;
        if (column[REQUESTS_END][i] > cycle)
            return;
        if (column[REQUESTS_CACHE][i] == LEVEL_L1D)
            misses->latest[(uint64_t)column[REQUESTS_FLOW][i] % REMEMBERED] = (struct miss){
                column[REQUESTS_FLOW][i], column[REQUESTS_SEQ][i],
                (int32_t)(column[REQUESTS_END][i] - column[REQUESTS_ACQUIRE][i]), (uint8_t)column[REQUESTS_LEVEL][i]};
    }
}

const struct miss *misses_find(struct misses *misses, int64_t flow, int64_t cycle)
{
    read_until(misses, cycle);
    const struct miss *miss = &misses->latest[(uint64_t)flow % REMEMBERED];
    return miss->flow == flow ? miss : NULL;
}
