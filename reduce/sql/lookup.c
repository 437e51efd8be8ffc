#include "reduce/sql/lookup.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

enum { SEARCHES_WITHOUT = 64, LIMIT_BYTES = 128 << 20, ROWS_PER_BUCKET = 4 };

struct link {
    uint32_t tag, next; /* `next` and the heads are a row plus 1, or 0 */
};

struct lookup {
    size_t searches, bucket_count;
    uint32_t *heads;
    struct link *links;
};

struct lookups {
    struct mfir *mfir;
    size_t bytes;
    struct lookup **relations; /* each null, or an array with an element for each column */
};

struct lookups *lookups_create(struct mfir *mfir)
{
    struct lookups *lookups = xcalloc(1, sizeof *lookups);
    lookups->mfir = mfir;
    lookups->relations = xcalloc((size_t)mfir_relation_count(mfir), sizeof(struct lookup *));
    return lookups;
}

void lookups_destroy(struct lookups *lookups)
{
    for (int relation = 0; relation < mfir_relation_count(lookups->mfir); relation++) {
        for (int column = 0; lookups->relations[relation] && column < MFIR_MAX_COLUMNS; column++) {
            free(lookups->relations[relation][column].heads);
            free(lookups->relations[relation][column].links);
        }
        free(lookups->relations[relation]);
    }
    free(lookups->relations);
    free(lookups);
}

static uint64_t hash(int64_t value)
{
    uint64_t state = (uint64_t)value;
    return random_next(&state);
}

static void build(struct lookups *lookups, struct lookup *lookup, int relation, int column)
{
    size_t rows = (size_t)mfir_rows(lookups->mfir, relation), buckets = next_power_of_two(rows / ROWS_PER_BUCKET);
    size_t bytes = rows * sizeof *lookup->links + buckets * sizeof *lookup->heads;
    if (bytes > LIMIT_BYTES - lookups->bytes)
        return;
    lookups->bytes += bytes;
    lookup->bucket_count = buckets;
    lookup->heads = xcalloc(buckets, sizeof *lookup->heads);
    lookup->links = xcalloc(rows + 1, sizeof *lookup->links);
    struct mfir_scan scan;
    mfir_scan_begin(&scan, lookups->mfir, relation, MFIR_COLUMN(column));
    for (mfir_scan_reverse(&scan); mfir_scan_next(&scan);) {
        for (size_t i = scan.rows; i--;) {
            if (scan.column[column][i] == MFIR_NULL)
                continue;
            uint64_t hashed = hash(scan.column[column][i]);
            uint32_t *head = &lookup->heads[hashed & (buckets - 1)], row = (uint32_t)((size_t)scan.first_row + i);
            lookup->links[row] = (struct link){(uint32_t)(hashed >> 32), *head};
            *head = row + 1;
        }
    }
    mfir_scan_end(&scan);
}

const struct lookup *lookups_use(struct lookups *lookups, int relation, int column)
{
    if (!lookups->relations[relation])
        lookups->relations[relation] = xcalloc(MFIR_MAX_COLUMNS, sizeof(struct lookup));
    struct lookup *lookup = &lookups->relations[relation][column];
    if (lookup->searches++ == SEARCHES_WITHOUT)
        build(lookups, lookup, relation, column);
    return lookup->heads ? lookup : NULL;
}

int64_t lookup_next(const struct lookup *lookup, int64_t value, int64_t after)
{
    uint64_t hashed = hash(value);
    uint32_t next = after == MFIR_NULL ? lookup->heads[hashed & (lookup->bucket_count - 1)] : lookup->links[after].next;
    while (next && lookup->links[next - 1].tag != hashed >> 32)
        next = lookup->links[next - 1].next;
    return (int64_t)next - 1;
}
