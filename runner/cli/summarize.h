/* What `run`, `reduce` and `status` share. */
#ifndef RUNNER_CLI_SUMMARIZE_H
#define RUNNER_CLI_SUMMARIZE_H

#include "reduce/summary/results.h"
#include "runner/cli/command.h"

/* Writes summary/, prints its main tables if `show`, and sets the exit status. The caller holds the lock. */
bool cli_summarize(struct invocation *call, const char *directory, bool show, struct error *err);
/* 1 if a run did not pass, else 75 if one has work left, else 0. */
int cli_campaign_exit_status(const struct results *results);

#endif
