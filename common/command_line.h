/* From options' values back to a command line, which a user can run to repeat something. */
#ifndef COMMON_COMMAND_LINE_H
#define COMMON_COMMAND_LINE_H

#include "common/options.h"

/* Appends to the array `words` what options_parse turns into `values`; a key "args" goes after `--`. */
void command_line_add_options(const struct option_spec *const *tables, const json_t *values, json_t *words);
/* An array of words as one line of printable UTF-8, from which a shell gets exactly those words. A byte that cannot be
 * printed is written as $'\t' or $'\033' is, which bash, zsh, ksh and POSIX.1-2024 read. The caller frees it. */
char *command_line_for_shell(const json_t *words);
/* Makes such a line of one whose single quotes may hold any bytes, as the first release stored. The caller frees it. */
char *command_line_printable(const char *line);

#endif
