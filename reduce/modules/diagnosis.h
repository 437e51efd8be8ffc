/* What a run's tables add up to, which `diagnose` puts in words and the module `diagnosis` in a row. */
#ifndef REDUCE_MODULES_DIAGNOSIS_H
#define REDUCE_MODULES_DIAGNOSIS_H

#include "reduce/analysis/top_causes.h"

enum diagnosis_kind {
    DIAGNOSIS_EMPTY,   /* no cycle of the critical path passes the filter */
    DIAGNOSIS_HEALTHY, /* the core runs near its limit */
    DIAGNOSIS_SINGLE,
    DIAGNOSIS_TIE,
};

/* The view owns the tables. */
struct diagnosis {
    enum diagnosis_kind kind;
    struct top_causes causes;
    size_t reported; /* how many of the causes are the answer */
    const struct table *tma, *chain;
    size_t top_node, binding_hop;  /* rows of `tma` and `chain`, where those have any */
    struct region_choice evidence; /* of a whole, the region that `chain` lies in */
};

bool diagnosis_make(struct run_view *view, struct diagnosis *diagnosis, struct error *err);

/* Whether a run without findings still loses much of its time, so that it must be told by its largest cause. */
bool diagnosis_is_stalled(const struct run_view *view, const struct diagnosis *diagnosis);

/* The region from which a whole's diagnosis takes its evidence: where its largest cause costs most. */
region_chooser diagnosis_choose_region;

#endif
