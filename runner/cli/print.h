/* Printing tables as the user asked, JSON and warnings. */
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

/* To standard output, as json_write_file would write it. */
void cli_print_json(const json_t *value);
/* Prints "microflow: warning: ..." and a newline to standard error. */
void cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
