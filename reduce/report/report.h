/* The HTML report of a campaign, or of one run. */
#ifndef REDUCE_REPORT_REPORT_H
#define REDUCE_REPORT_REPORT_H

#include "reduce/analysis/module.h"
#include "reduce/summary/summary.h"

/* A null `path` means RESULTS/summary/report.html. */
bool report_campaign(const struct summary *summary, const char *path, struct error *err);
/* Without an analysis, from the tables that a campaign has stored in the directory. */
bool report_run(const char *run_directory, struct analysis *analysis, const char *path, struct error *err);

#endif
