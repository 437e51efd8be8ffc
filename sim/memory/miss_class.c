#include "sim/memory/miss_class.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/numbering.h"
#include <stdlib.h>

enum { GROUP_LINES = 64 };

/* Way 0 holds no line: it closes the ring of ways, from the newest to the oldest, and ends each bucket's chain. */
struct way {
    uint64_t line;
    uint32_t newer, older, next_in_bucket;
};

struct miss_classifier {
    struct way *ways;
    uint32_t capacity, used;
    uint32_t *buckets;
    uint64_t bucket_mask;

    struct numbering groups; /* of GROUP_LINES neighbouring lines */
    uint64_t *seen;          /* for each group, a bit for each line */
    size_t seen_capacity;
};

struct miss_classifier *miss_classifier_create(uint32_t lines)
{
    struct miss_classifier *classifier = xcalloc(1, sizeof *classifier);
    classifier->capacity = lines;
    classifier->ways = xcalloc((size_t)lines + 1, sizeof *classifier->ways);
    classifier->bucket_mask = next_power_of_two(2 * (uint64_t)lines) - 1;
    classifier->buckets = xcalloc(classifier->bucket_mask + 1, sizeof *classifier->buckets);
    return classifier;
}

void miss_classifier_destroy(struct miss_classifier *classifier)
{
    if (!classifier)
        return;
    numbering_release(&classifier->groups);
    free(classifier->seen);
    free(classifier->buckets);
    free(classifier->ways);
    free(classifier);
}

/* Hashed, since the lines that conflict in the real cache are those that share their low bits. */
static uint32_t *bucket_of(const struct miss_classifier *classifier, uint64_t line)
{
    return &classifier->buckets[(line * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & classifier->bucket_mask];
}

static void leave_ring(struct way *ways, uint32_t way)
{
    ways[ways[way].newer].older = ways[way].older;
    ways[ways[way].older].newer = ways[way].newer;
}

static void become_newest(struct way *ways, uint32_t way)
{
    ways[way].newer = 0;
    ways[way].older = ways[0].older;
    ways[ways[0].older].newer = way;
    ways[0].older = way;
}

static uint32_t evict_oldest(struct miss_classifier *classifier)
{
    struct way *ways = classifier->ways;
    uint32_t oldest = ways[0].newer, *link = bucket_of(classifier, ways[oldest].line);
    while (*link != oldest)
        link = &ways[*link].next_in_bucket;
    *link = ways[oldest].next_in_bucket;
    leave_ring(ways, oldest);
    return oldest;
}

__attribute__((noinline)) static enum miss_class bring_in(struct miss_classifier *classifier, uint64_t line)
{
    uint32_t way = classifier->used < classifier->capacity ? ++classifier->used : evict_oldest(classifier);
    uint32_t *bucket = bucket_of(classifier, line);
    classifier->ways[way] = (struct way){.line = line, .next_in_bucket = *bucket};
    *bucket = way;
    become_newest(classifier->ways, way);

    size_t group = numbering_add(&classifier->groups, (int64_t)(line / GROUP_LINES));
    ARRAY_RESERVE(classifier->seen, classifier->seen_capacity, group + 1);
    uint64_t bit = UINT64_C(1) << line % GROUP_LINES, before = classifier->seen[group];
    classifier->seen[group] |= bit;
    return before & bit ? MISS_CAPACITY : MISS_COLD;
}

enum miss_class miss_classifier_use(struct miss_classifier *classifier, uint64_t line)
{
    struct way *ways = classifier->ways;
    uint32_t way = *bucket_of(classifier, line);
    while (way && ways[way].line != line)
        way = ways[way].next_in_bucket;
    if (!way)
        return bring_in(classifier, line);
    leave_ring(ways, way);
    become_newest(ways, way);
    return MISS_CONFLICT;
}

bool miss_classifier_is_full(const struct miss_classifier *classifier)
{
    return classifier->used == classifier->capacity;
}
