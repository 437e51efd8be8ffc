/* What the retired branches of a hotspot did, in the whole window. */
#ifndef REDUCE_FINDINGS_BRANCH_COUNTS_H
#define REDUCE_FINDINGS_BRANCH_COUNTS_H

#include "reduce/findings/hotspots.h"

struct branch_counts {
    int64_t branches, functions; /* distinct addresses, and the functions that have them */
    int64_t executed, mispredicted;
    /* Of the hotspot's top branch: the addresses that followed it, and the share of the commonest. */
    int64_t targets;
    double commonest_share;
    int64_t taken_branches; /* distinct addresses of branches that jumped, anywhere in the window */
};

struct branch_counts branch_counts_of(struct analysis *analysis, const struct hotspot *hotspot);

/* "The branch is mispredicted ...", with the noun for one or for several. The caller frees it. */
char *branch_counts_in_words(const struct hotspot *hotspot, struct branch_counts counts, const char *one,
                             const char *several);

/* Adds a sentence on what one misprediction costs to the evidence, and has replay find the gain. */
void branch_finding_complete(const struct window_facts *facts, const struct hotspot *hotspot, struct finding *finding);
/* Whether cache misses are much of the time until these branches are resolved. */
bool branch_waits_for_misses(const struct hotspot *hotspot);

#endif
