/* Seeded k-means. */
#ifndef SIM_REGIONS_CLUSTER_H
#define SIM_REGIONS_CLUSTER_H

#include <stddef.h>

enum { CLUSTER_DIMENSIONS = 32 };

struct point {
    double at[CLUSTER_DIMENSIONS];
};

/* Forms up to `most` clusters. Sets `weights` to each one's size at the point nearest its centre, and 0 elsewhere. */
void cluster_points(const struct point *points, size_t count, size_t most, size_t *weights);

#endif
