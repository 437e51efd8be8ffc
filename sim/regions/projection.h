/* Basic-block vectors, randomly projected as they are gathered. A block's address gives it a sign for each dimension,
 * and an interval's point is the mean of the signs over its instructions. */
#ifndef SIM_REGIONS_PROJECTION_H
#define SIM_REGIONS_PROJECTION_H

#include "common/number.h"
#include "sim/regions/cluster.h"

/* The last dimension is the interval's place in the program. */
enum { TIME_DIMENSION = CLUSTER_DIMENSIONS - 1 };

/* Instructions by each byte of their signs, so that a block costs four additions. A zeroed struct is empty. */
struct projection {
    uint64_t instructions[4][256];
};

static inline uint32_t projection_signs(uint64_t pc)
{
    return (uint32_t)random_next(&pc);
}

static inline void projection_add(struct projection *projection, uint32_t signs, uint64_t instructions)
{
    projection->instructions[0][signs & 255] += instructions;
    projection->instructions[1][signs >> 8 & 255] += instructions;
    projection->instructions[2][signs >> 16 & 255] += instructions;
    projection->instructions[3][signs >> 24] += instructions;
}

/* The point of an interval of `length` instructions. The projection is empty again. */
struct point projection_take(struct projection *projection, uint64_t length);
/* Sets the last dimension, for that one of a program's `count` intervals. */
void projection_place(struct point *point, uint64_t interval, uint64_t count);

#endif
