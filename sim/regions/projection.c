#include "sim/regions/projection.h"

/* The same code can run faster or slower as its data grow, which its blocks do not show. So the start and the end of
 * the program lie this far apart, and two intervals that share no code about 8. */
#define TIME_SPAN 1.0

struct point projection_take(struct projection *projection, uint64_t length)
{
    int64_t sums[CLUSTER_DIMENSIONS] = {0};
    for (size_t byte = 0; byte < 4; byte++) {
        for (size_t signs = 0; signs < 256; signs++) {
            int64_t instructions = (int64_t)projection->instructions[byte][signs];
            for (size_t bit = 0; instructions && bit < 8; bit++)
                sums[8 * byte + bit] += signs >> bit & 1 ? instructions : -instructions;
            projection->instructions[byte][signs] = 0;
        }
    }
    struct point point = {{0}};
    for (size_t i = 0; i < TIME_DIMENSION; i++)
        point.at[i] = (double)sums[i] / (double)length;
    return point;
}

void projection_place(struct point *point, uint64_t interval, uint64_t count)
{
    point->at[TIME_DIMENSION] = TIME_SPAN * (double)interval / (double)count;
}
