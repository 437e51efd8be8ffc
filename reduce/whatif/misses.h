/* The latest L1D misses of a run, by flow. They are read in one pass, beside the instructions that ask for them. */
#ifndef REDUCE_WHATIF_MISSES_H
#define REDUCE_WHATIF_MISSES_H

#include "compiler/mfir/reader.h"

struct miss {
    int64_t flow, seq;
    int32_t service; /* from getting an MSHR to the data */
    uint8_t level;
};

struct misses;

struct misses *misses_open(struct mfir *mfir);
void misses_close(struct misses *misses);
/* A miss that had ended by `cycle`. Null if some hundred thousand requests have come since. */
const struct miss *misses_find(struct misses *misses, int64_t flow, int64_t cycle);

#endif
