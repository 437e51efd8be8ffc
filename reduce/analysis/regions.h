/* The regions of a run, and the scale of its counts, as its result.json gives them. This needs no MFIR. */
#ifndef REDUCE_ANALYSIS_REGIONS_H
#define REDUCE_ANALYSIS_REGIONS_H

#include "common/json.h"
#include "reduce/analysis/scale.h"

/* What the counts of a weighted whole are counts of. */
enum extent {
    EXTENT_PROGRAM,
    EXTENT_THROUGH_LAST_REGION, /* the program's length is not known */
    EXTENT_WEIGHTS,             /* as many intervals as the weights add up to, in a result that does not say */
    EXTENT_COUNT
};

/* Its value in a result's "counts_cover". */
const char *extent_name(enum extent extent);
/* "estimated from 4 weighted regions; counts are for ...". The caller frees it. */
char *extent_describe(enum extent extent, size_t regions, int64_t instructions);

struct run_region {
    size_t number; /* from 1; 0 for a plain run */
    char *directory;
    int64_t interval;             /* its place in the program, from 0 */
    int64_t weight;               /* a whole number, relative to the other regions' */
    double intervals;             /* how many it stands for: the factor by which its counts enter the whole's */
    int64_t cycles, instructions; /* its own */
    double share;                 /* of the whole's cycles */
};

struct run_regions {
    struct run_region *at; /* in program order */
    size_t count;
    size_t diagnosed;     /* the region from which the stored diagnosis takes its evidence, or 0 */
    int64_t instructions; /* of the whole */
    struct scale scale;   /* from the weighted sum of the regions' cycles to the whole's cycles */
    enum extent extent;
};

/* Whether the run was, or is being, simulated in regions. */
bool run_has_regions(const char *directory);
/* The caller frees it. */
char *run_region_directory(const char *run_directory, size_t number);

/* `result` is the run's, or null to read it. Fails, and says why, for a run that has no estimate. */
bool run_regions_read(struct run_regions *regions, const char *directory, const json_t *result, struct error *err);
void run_regions_release(struct run_regions *regions);

#endif
