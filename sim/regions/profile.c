/* The regions of a program that the oracle runs. */
#include "common/alloc.h"
#include "sim/isa/block.h"
#include "sim/regions/choice.h"
#include "sim/regions/projection.h"
#include "sim/regions/regions.h"
#include <inttypes.h>
#include <stdlib.h>

/* The blocks' counters have 32 bits. */
#define DRAIN_INSTRUCTIONS (UINT64_C(1) << 30)

static void add_block(void *projection, uint64_t pc, uint64_t instructions)
{
    projection_add(projection, projection_signs(pc), instructions);
}

static bool run_interval(struct guest *guest, uint64_t until, struct projection *projection, struct outcome *outcome)
{
    bool running = true;
    while (running && guest->oracle.retired < until) {
        uint64_t stop = min_u64(until, guest->oracle.retired + DRAIN_INSTRUCTIONS);
        running = guest_fast_forward(guest, stop, outcome) == GUEST_RUNNING;
        block_drain_counts(guest->oracle.space, add_block, projection);
    }
    return running;
}

static json_t *choose(struct point *points, uint64_t instructions, uint64_t length, size_t most)
{
    size_t count = instructions / length;
    bool tail = choice_has_tail(instructions, length, most);
    for (size_t i = 0; i < count; i++)
        projection_place(&points[i], i, count);
    size_t *weights = xcalloc(count + 1, sizeof *weights);
    cluster_points(points, count, most - tail, weights);
    weights[count] = tail;
    json_t *regions = json_array();
    for (size_t i = 0; i <= count; i++)
        if (weights[i])
            json_array_append_new(regions, choice_region(i, weights[i]));
    free(weights);
    return regions;
}

json_t *regions_profile(struct guest *guest, uint64_t length, size_t most_regions, uint64_t most_instructions,
                        struct outcome *outcome)
{
    struct projection projection = {0};
    size_t capacity = 1;
    struct point *points = xcalloc(capacity, sizeof *points);
    for (size_t i = 0; outcome->status == STATUS_PENDING; i++) {
        ARRAY_RESERVE(points, capacity, i + 1);
        uint64_t until = min_u64(guest->oracle.retired + length, most_instructions);
        bool running = run_interval(guest, until, &projection, outcome);
        points[i] = projection_take(&projection, length);
        if (!running)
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
