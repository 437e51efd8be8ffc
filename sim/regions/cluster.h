/* Seeded k-means. */
#ifndef SIM_REGIONS_CLUSTER_H
#define SIM_REGIONS_CLUSTER_H

#include <stddef.h>

enum { CLUSTER_DIMENSIONS = 32 };

struct point {
    double at[CLUSTER_DIMENSIONS];
};

struct cluster {
    struct point centre;
    size_t size;
};

double cluster_squared_distance(const struct point *a, const struct point *b);
/* Forms up to `most` clusters. Sets `weights` to each one's size at the point nearest its centre, and 0 elsewhere. */
void cluster_points(const struct point *points, size_t count, size_t most, size_t *weights);
/* The same clusters, of at least one point in all. Some of the `most` may be empty. */
void cluster_centres(const struct point *points, size_t count, size_t most, struct cluster *clusters);

#endif
