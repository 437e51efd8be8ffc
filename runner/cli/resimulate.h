/* Repeating a finished run with some machine settings changed. `settings` is an object, as --set makes it. */
#ifndef RUNNER_CLI_RESIMULATE_H
#define RUNNER_CLI_RESIMULATE_H

#include "common/json.h"

/* The `sim` command that does it. The caller frees it. */
char *resimulate_command(const char *run, const json_t *settings);
/* Does it, untraced and in a temporary directory. The run's inputs may have moved since, but not changed. */
bool resimulate(const char *run, const json_t *settings, int64_t *cycles, struct error *err);

#endif
