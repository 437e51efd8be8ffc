/* From options' values back to a command line, which a user can run to repeat something. */
#ifndef COMMON_COMMAND_LINE_H
#define COMMON_COMMAND_LINE_H

#include "common/options.h"

/* Appends to the array `words` what options_parse turns into `values`; a key "args" goes after `--`. */
void command_line_add_options(const struct option_spec *const *tables, const json_t *values, json_t *words);
/* An array of words as a line for a POSIX shell. The caller frees it. */
char *command_line_for_shell(const json_t *words);

#endif
