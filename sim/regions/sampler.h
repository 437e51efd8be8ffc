/* Regions of a stream of any length, in bounded memory. The sampler clusters an even sample of the intervals, and lets
 * the nearest one that can be had stand for each cluster. */
#ifndef SIM_REGIONS_SAMPLER_H
#define SIM_REGIONS_SAMPLER_H

#include "common/json.h"
#include "sim/regions/projection.h"

/* Up to so many intervals, the sample has them all. */
enum { SAMPLER_INTERVALS = 16384 };

struct interval {
    uint64_t number;
    struct point point;
};

/* Start from zeros and a length. */
struct sampler {
    uint64_t length;
    uint64_t count;            /* of the intervals that are closed */
    struct projection current; /* a block that ends by sampler_boundary may be added to it directly */
    struct interval *sample;
    size_t capacity;
    /* Told of each interval as it closes. May be null. */
    void (*closed)(void *context, const struct interval *interval);
    void *context;
};

static inline uint64_t sampler_boundary(const struct sampler *sampler)
{
    return (sampler->count + 1) * sampler->length;
}

/* Adds the block that starts at `position`, and closes the intervals that end before it does or with it. */
void sampler_add(struct sampler *sampler, uint64_t position, uint32_t signs, uint64_t instructions);
void sampler_release(struct sampler *sampler);

/* Which intervals can be regions. */
struct eligibility {
    bool (*admits)(const void *context, uint64_t interval);
    const void *context;
    const struct interval *others; /* to consider besides the sample */
    size_t other_count;
};

/* The regions, as in regions.h, of a stream that has ended after `instructions`. With a null `eligibility`, any
 * interval will do. The list is empty if none is admitted. */
json_t *sampler_choose(struct sampler *sampler, uint64_t instructions, size_t most_regions,
                       const struct eligibility *eligibility);

#endif
