/* The changes to a machine that could relieve a finding. */
#ifndef REDUCE_FIXES_CANDIDATES_H
#define REDUCE_FIXES_CANDIDATES_H

#include "reduce/findings/finding.h"
#include "sim/machine/machine.h"

struct candidate {
    char *change, *meaning;
    char *replaces;  /* the same settings, as the run had them */
    char *larger;    /* a further step of the same kind, or null */
    size_t finding;  /* the rank of the first that called for it, or 0 */
    double estimate; /* of the share of the run's cycles that it saves; 0 where the facts give none */
};

/* Set the first three members, and the rest to zero. */
struct candidates {
    const struct machine *machine;
    const struct source_capabilities *source;
    double first_touches; /* the share of DRAM's reads that are of lines which no cache has held, or could have */
    struct candidate *at; /* the likeliest of each finding first */
    size_t count, capacity;
};

/* A change that is there already gains the finding's part of the estimate. */
void fix_candidates_add(struct candidates *list, const struct finding *finding, size_t rank);
void fix_candidates_release(struct candidates *list);

#endif
