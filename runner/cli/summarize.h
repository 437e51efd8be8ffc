/* What `run`, `reduce` and `status` share. */
#ifndef RUNNER_CLI_SUMMARIZE_H
#define RUNNER_CLI_SUMMARIZE_H

#include "common/lease.h"
#include "reduce/summary/results.h"
#include "runner/cli/command.h"

/* Writes summary/, prints its main tables if `show`, and sets the exit status. `directory` is for messages. */
bool cli_summarize(struct invocation *call, const char *directory, const struct lease *lease, bool show,
                   struct error *err);
/* Writes summary/ in silence. */
bool cli_write_summary(const struct lease *lease, struct error *err);
/* Rewrites it, if there is one, so that it cannot outlive the results that it came from. */
void cli_refresh_summary(const struct lease *lease);
/* 1 if a run did not pass, else 75 if one has work left, else 0. */
int cli_campaign_exit_status(const struct results *results);

#endif
