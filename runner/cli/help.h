/* Help text, from the commands' declarations and option tables. */
#ifndef RUNNER_CLI_HELP_H
#define RUNNER_CLI_HELP_H

#include "runner/cli/command.h"

extern const char help_tagline[], help_exit_statuses[];

void help_print_overview(FILE *out);
void help_print_command(const struct command *command, FILE *out);
/* "microflow NAME OPERANDS [OPTIONS]"; the caller frees it. */
char *help_usage(const struct command *command);
/* The summary with a capital and a full stop, and "-o, --output FILE"; the caller frees them. */
char *help_sentence(const struct command *command);
char *help_option_usage(const struct option_spec *spec);
/* The option's help with its range and default; the caller frees it. */
char *help_describe(const struct option_spec *spec);

#endif
