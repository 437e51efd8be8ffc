/* What -o may name. No command replaces the records of a run or a campaign, other than the one that makes them. */
#ifndef RUNNER_CLI_OUTPUT_H
#define RUNNER_CLI_OUTPUT_H

#include "common/error.h"

enum output_kind {
    OUTPUT_NONE,
    OUTPUT_FILE,
    OUTPUT_REPORT, /* a file that may replace a report */
    OUTPUT_RUN,
    OUTPUT_RESULTS,
};

struct output_traits {
    bool is_file;
    bool replaces_report;
    bool replaces_results;
};

extern const struct output_traits output_traits[];

bool output_check(const char *path, enum output_kind kind, struct error *err);

#endif
