#include "sim/regions/sampler.h"
#include "common/alloc.h"
#include "common/sorted.h"
#include "sim/regions/choice.h"
#include <math.h>

struct region {
    int64_t interval;
    uint64_t weight;
};

/* Reservoir sampling: every interval so far has the same chance of a place. */
static void close_interval(struct sampler *sampler)
{
    struct interval interval = {sampler->count++, projection_take(&sampler->current, sampler->length)};
    uint64_t seed = interval.number;
    size_t place = interval.number < SAMPLER_INTERVALS ? interval.number : random_next(&seed) % sampler->count;
    if (place < SAMPLER_INTERVALS) {
        ARRAY_RESERVE(sampler->sample, sampler->capacity, place + 1);
        sampler->sample[place] = interval;
    }
    if (sampler->closed)
        sampler->closed(sampler->context, &interval);
}

void sampler_add(struct sampler *sampler, uint64_t position, uint32_t signs, uint64_t instructions)
{
    while (position + instructions >= sampler_boundary(sampler)) {
        uint64_t inside = sampler_boundary(sampler) - position;
        projection_add(&sampler->current, signs, inside);
        close_interval(sampler);
        position += inside;
        instructions -= inside;
    }
    projection_add(&sampler->current, signs, instructions);
}

void sampler_release(struct sampler *sampler)
{
    free(sampler->sample);
}

static bool admits(const struct eligibility *eligibility, uint64_t interval)
{
    return !eligibility || eligibility->admits(eligibility->context, interval);
}

static struct interval *list_candidates(const struct sampler *sampler, const struct eligibility *eligibility,
                                        size_t *count)
{
    size_t sampled = min_u64(sampler->count, SAMPLER_INTERVALS);
    size_t all = sampled + (eligibility ? eligibility->other_count : 0);
    struct interval *candidates = xcalloc(all + 1, sizeof *candidates);
    *count = 0;
    for (size_t i = 0; i < all; i++) {
        struct interval interval = i < sampled ? sampler->sample[i] : eligibility->others[i - sampled];
        projection_place(&interval.point, interval.number, sampler->count);
        if (admits(eligibility, interval.number))
            candidates[(*count)++] = interval;
    }
    return candidates;
}

static uint64_t find_nearest(const struct interval *candidates, size_t count, const struct point *centre)
{
    uint64_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double distance = cluster_squared_distance(&candidates[i].point, centre);
        if (distance < least) {
            least = distance;
            nearest = candidates[i].number;
        }
    }
    return nearest;
}

static void form_clusters(const struct sampler *sampler, size_t most, struct cluster *clusters)
{
    size_t sampled = min_u64(sampler->count, SAMPLER_INTERVALS);
    struct point *points = xcalloc(sampled, sizeof *points);
    for (size_t i = 0; i < sampled; i++) {
        points[i] = sampler->sample[i].point;
        projection_place(&points[i], sampler->sample[i].number, sampler->count);
    }
    cluster_centres(points, sampled, most, clusters);
    free(points);
}

/* The weights add up to the number of intervals. Clusters that have the same nearest candidate become one region. */
static void append_regions(const struct sampler *sampler, size_t most, const struct interval *candidates,
                           size_t candidate_count, json_t *list)
{
    struct cluster *clusters = xcalloc(most, sizeof *clusters);
    struct region *regions = xcalloc(most, sizeof *regions);
    form_clusters(sampler, most, clusters);
    uint64_t members = 0, given = 0;
    for (size_t i = 0; i < most; i++) {
        members += clusters[i].size;
        uint64_t due =
            (uint64_t)((unsigned __int128)members * sampler->count / min_u64(sampler->count, SAMPLER_INTERVALS));
        regions[i] =
            (struct region){(int64_t)find_nearest(candidates, candidate_count, &clusters[i].centre), due - given};
        given = due;
    }
    SORT_BY_KEY(regions, most);
    for (size_t i = 0; i < most; i++) {
        if (i + 1 < most && regions[i + 1].interval == regions[i].interval)
            regions[i + 1].weight += regions[i].weight;
        else if (regions[i].weight)
            json_array_append_new(list, choice_region((uint64_t)regions[i].interval, regions[i].weight));
    }
    free(regions);
    free(clusters);
}

json_t *sampler_choose(struct sampler *sampler, uint64_t instructions, size_t most_regions,
                       const struct eligibility *eligibility)
{
    sampler_add(sampler, instructions, 0, 0);
    bool wants_tail = choice_has_tail(instructions, sampler->length, most_regions);
    bool tail = wants_tail && admits(eligibility, sampler->count);
    size_t count;
    struct interval *candidates = list_candidates(sampler, eligibility, &count);
    json_t *list = json_array();
    if (count)
        append_regions(sampler, most_regions - tail, candidates, count, list);
    if (tail && (count || !sampler->count))
        json_array_append_new(list, choice_region(sampler->count, 1));
    /* Without the tail, the weights no longer say how long the program is. */
    for (size_t i = 0; wants_tail && !tail && i < json_array_size(list); i++)
        json_object_set_new(json_array_get(list, i), "program_instructions", json_integer((json_int_t)instructions));
    free(candidates);
    return list;
}
