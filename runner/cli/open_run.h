/* Opening a run for the commands that analyse it. */
#ifndef RUNNER_CLI_OPEN_RUN_H
#define RUNNER_CLI_OPEN_RUN_H

#include "reduce/analysis/module.h"
#include "runner/cli/command.h"

/* --function, --pc and --class; and --seq. */
extern const struct option_spec filter_options[], seq_options[];

/* Compiles the run if it has no MFIR yet. */
struct mfir *cli_open_mfir(const char *run_directory, struct error *err);
/* The same, and applies the filter options that were given. */
struct analysis *cli_open_run(const struct invocation *call, const char *run_directory, struct error *err);
/* A union of FILTER_ for those options. */
unsigned cli_filters_given(const struct invocation *call);

#endif
