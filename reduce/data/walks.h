/* What kind of structure a load goes through, told from the loads that its address comes from. A link is a load whose
 * address is computed from the data of the one before; the stack only passes values on, and has no links. */
#ifndef REDUCE_DATA_WALKS_H
#define REDUCE_DATA_WALKS_H

#include "reduce/analysis/analysis.h"

enum walk {
    WALK_UNKNOWN, /* the run has no addresses, or the loads do not agree */
    WALK_LIST,    /* a long chain in one object, in which each link alone gives the next */
    WALK_MIXED,   /* a long chain through several objects, or one that other data steers */
    WALK_TREE,    /* short chains that begin at the same address */
    WALK_SEARCH,  /* short chains whose steps halve, as in a binary search */
    WALK_LOOKUPS, /* short chains that begin at scattered addresses, as in a hash table */
    WALK_COUNT
};

enum { WALK_SAMPLES = 8 };

/* `rows` are up to WALK_SAMPLES retired loads of one piece of code. */
enum walk walk_classify(struct analysis *analysis, const int64_t *rows, size_t count);
/* Whether a step between two addresses is about half as long as the one before it. */
bool walk_step_halves(int64_t before, int64_t step);

#endif
