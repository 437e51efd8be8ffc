/* Basic-block vectors, randomly projected as they are gathered. */
#include "common/alloc.h"
#include "common/number.h"
#include "sim/isa/block.h"
#include "sim/regions/cluster.h"
#include "sim/regions/regions.h"
#include <inttypes.h>
#include <stdlib.h>

/* The same code can run faster or slower as its data grow, which its blocks do not show. So the last dimension is the
 * place in the program: start and end lie this far apart, and two intervals that share no code about 8. */
#define TIME_SPAN 1.0
/* A last, shorter interval is a region of its own when it is more than this share of the program. */
#define TAIL_SHARE 0.01
/* The blocks' counters have 32 bits. */
#define DRAIN_INSTRUCTIONS (UINT64_C(1) << 30)

enum { TIME_DIMENSION = CLUSTER_DIMENSIONS - 1 };

static void add_block(void *context, uint64_t pc, uint64_t instructions)
{
    struct point *point = context;
    uint64_t signs = random_next(&pc);
    for (size_t i = 0; i < TIME_DIMENSION; i++)
        point->at[i] += signs >> i & 1 ? (double)instructions : -(double)instructions;
}

static bool run_interval(struct guest *guest, uint64_t until, struct point *point, struct outcome *outcome)
{
    bool running = true;
    while (running && guest->oracle.retired < until) {
        uint64_t stop = min_u64(until, guest->oracle.retired + DRAIN_INSTRUCTIONS);
        running = guest_fast_forward(guest, stop, outcome) == GUEST_RUNNING;
        block_drain_counts(guest->oracle.space, add_block, point);
    }
    return running;
}

static json_t *choose(struct point *points, uint64_t instructions, uint64_t length, size_t most)
{
    size_t count = instructions / length;
    bool tail = (double)(instructions % length) > TAIL_SHARE * (double)instructions && (most > 1 || !count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < TIME_DIMENSION; k++)
            points[i].at[k] /= (double)length;
        points[i].at[TIME_DIMENSION] = TIME_SPAN * (double)i / (double)count;
    }
    size_t *weights = xcalloc(count + 1, sizeof *weights);
    cluster_points(points, count, most - tail, weights);
    weights[count] = tail;
    json_t *regions = json_array();
    for (size_t i = 0; i <= count; i++)
        if (weights[i])
            json_array_append_new(regions,
                                  json_pack("{sI sI}", "interval", (json_int_t)i, "weight", (json_int_t)weights[i]));
    free(weights);
    return regions;
}

json_t *regions_profile(struct guest *guest, uint64_t length, size_t most_regions, uint64_t most_instructions,
                        struct outcome *outcome)
{
    size_t capacity = 1;
    struct point *points = xcalloc(capacity, sizeof *points);
    for (size_t i = 0; outcome->status == STATUS_PENDING; i++) {
        ARRAY_RESERVE(points, capacity, i + 1);
        if (!run_interval(guest, min_u64(guest->oracle.retired + length, most_instructions), &points[i], outcome))
            break;
        if (guest->oracle.retired == most_instructions)
            outcome_set(outcome, STATUS_INSTRUCTION_LIMIT, "max_instructions was reached");
        else if (i == REGIONS_LIMIT_INTERVALS)
            outcome_set(outcome, STATUS_FAILED,
                        "the program has more than %d intervals of %" PRIu64 " instructions; make them longer",
                        REGIONS_LIMIT_INTERVALS, length);
    }
    json_t *regions =
        outcome->status == STATUS_PASSED ? choose(points, guest->oracle.retired, length, most_regions) : NULL;
    free(points);
    return regions;
}
