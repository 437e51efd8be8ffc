#include "sim/regions/cluster.h"
#include "common/alloc.h"
#include "common/number.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STARTS = 5, ROUNDS = 50 };

struct clustering {
    const struct point *points;
    size_t count, most, centre_count;
    struct point *centres;
    size_t *owners, *sizes;
    double *distances; /* squared, from each point to its centre */
};

double cluster_squared_distance(const struct point *a, const struct point *b)
{
    double sum = 0;
    for (size_t i = 0; i < CLUSTER_DIMENSIONS; i++)
        sum += (a->at[i] - b->at[i]) * (a->at[i] - b->at[i]);
    return sum;
}

/* Hands each point to the centre if that is nearer than its own. Returns the sum of all the distances. */
static double offer_centre(struct clustering *c, size_t centre)
{
    double total = 0;
    for (size_t i = 0; i < c->count; i++) {
        double distance = cluster_squared_distance(&c->points[i], &c->centres[centre]);
        if (!centre || distance < c->distances[i]) {
            c->distances[i] = distance;
            c->owners[i] = centre;
        }
        total += c->distances[i];
    }
    return total;
}

/* k-means++: a point becomes the next centre with a chance that grows with its distance from the others. */
static void seed_centres(struct clustering *c, uint64_t *random)
{
    size_t chosen = random_next(random) % c->count;
    for (c->centre_count = 0; c->centre_count < c->most;) {
        c->centres[c->centre_count] = c->points[chosen];
        double left = offer_centre(c, c->centre_count++);
        if (left == 0)
            return;
        left *= (double)(random_next(random) >> 11) * 0x1p-53;
        for (chosen = 0; chosen + 1 < c->count && left >= c->distances[chosen]; chosen++)
            left -= c->distances[chosen];
    }
}

static void count_members(struct clustering *c)
{
    memset(c->sizes, 0, c->centre_count * sizeof *c->sizes);
    for (size_t i = 0; i < c->count; i++)
        c->sizes[c->owners[i]]++;
}

static double refine(struct clustering *c)
{
    count_members(c);
    for (size_t centre = 0; centre < c->centre_count; centre++)
        if (c->sizes[centre])
            c->centres[centre] = (struct point){{0}};
    for (size_t i = 0; i < c->count; i++)
        for (size_t k = 0; k < CLUSTER_DIMENSIONS; k++)
            c->centres[c->owners[i]].at[k] += c->points[i].at[k] / (double)c->sizes[c->owners[i]];
    double total = 0;
    for (size_t centre = 0; centre < c->centre_count; centre++)
        total = offer_centre(c, centre);
    return total;
}

static void pick_representatives(struct clustering *c, void *result)
{
    size_t *weights = result;
    count_members(c);
    memset(weights, 0, c->count * sizeof *weights);
    for (size_t centre = 0; centre < c->centre_count; centre++) {
        size_t nearest = SIZE_MAX;
        for (size_t i = 0; i < c->count; i++)
            if (c->owners[i] == centre && (nearest == SIZE_MAX || c->distances[i] < c->distances[nearest]))
                nearest = i;
        if (nearest != SIZE_MAX)
            weights[nearest] = c->sizes[centre];
    }
}

static void copy_clusters(struct clustering *c, void *result)
{
    struct cluster *clusters = result;
    count_members(c);
    for (size_t i = 0; i < c->most; i++)
        clusters[i] = (struct cluster){c->centres[i], i < c->centre_count ? c->sizes[i] : 0};
}

/* Calls `keep` whenever a start has led to a better clustering than those before it. */
static void search(const struct point *points, size_t count, size_t most,
                   void (*keep)(struct clustering *c, void *result), void *result)
{
    struct clustering c = {points,
                           count,
                           most,
                           .centres = xcalloc(most, sizeof *c.centres),
                           .owners = xcalloc(count, sizeof *c.owners),
                           .sizes = xcalloc(most, sizeof *c.sizes),
                           .distances = xcalloc(count, sizeof *c.distances)};
    uint64_t random = 1;
    double best = INFINITY;
    for (int start = 0; count && start < STARTS; start++) {
        seed_centres(&c, &random);
        double total = refine(&c), former = INFINITY;
        for (int round = 1; round < ROUNDS && total < former; round++) {
            former = total;
            total = refine(&c);
        }
        if (total < best) {
            best = total;
            keep(&c, result);
        }
    }
    free(c.centres);
    free(c.owners);
    free(c.sizes);
    free(c.distances);
}

void cluster_points(const struct point *points, size_t count, size_t most, size_t *weights)
{
    search(points, count, most, pick_representatives, weights);
}

void cluster_centres(const struct point *points, size_t count, size_t most, struct cluster *clusters)
{
    search(points, count, most, copy_clusters, clusters);
}
