/* Printing a table as the user asked. */
#ifndef RUNNER_CLI_PRINT_H
#define RUNNER_CLI_PRINT_H

#include "reduce/table.h"
#include "runner/cli/command.h"

/* --format, and --top. */
extern const struct option_spec format_options[], top_options[];

/* The rows go to standard output and the notes to standard error. Destroys the table; a null one gives false, so that
 * `return cli_print_table(call, make_table(..., err), err)` reports either failure. */
bool cli_print_table(const struct invocation *call, struct table *table, struct error *err);
void cli_print_notes(const struct table *table);

#endif
