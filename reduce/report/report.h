/* The HTML report of a campaign, or of one run. */
#ifndef REDUCE_REPORT_REPORT_H
#define REDUCE_REPORT_REPORT_H

#include "reduce/analysis/module.h"
#include "reduce/summary/summary.h"

/* A null `path` means RESULTS/summary/report.html. */
bool report_campaign(const struct summary *summary, const char *path, struct error *err);

struct reported_run {
    const char *directory;
    size_t region;             /* from 1, or 0 for all of the run */
    const char *window;        /* the region's directory, or else the run's */
    struct analysis *analysis; /* of that window; null to take what a campaign has stored there, or its result alone */
};

bool report_run(const struct reported_run *run, const char *path, struct error *err);

#endif
