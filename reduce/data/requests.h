/* On whose behalf a cache missed. */
#ifndef REDUCE_DATA_REQUESTS_H
#define REDUCE_DATA_REQUESTS_H

#include "compiler/mfir/reader.h"

/* DEMAND: an instruction that was not squashed needed the line. WRONG_PATH: one that was. */
enum requester { REQUESTER_DEMAND, REQUESTER_PREFETCH, REQUESTER_WRONG_PATH, REQUESTER_COUNT };

/* From a request's `kind`, which is not a write-back, and its `seq`. `*row` is the instruction's in `retired`, or
 * MFIR_NULL. */
enum requester requester_of(struct mfir *mfir, int64_t kind, int64_t seq, int64_t *row);

/* The row of the request with which the L1D miss `flow` missed the last of `caches` caches, or MFIR_NULL. */
int64_t request_in_last_cache(struct mfir *mfir, int64_t flow, int caches);

#endif
