/* Repeating a finished run with some machine settings changed. `settings` is an object, as --set makes it. */
#ifndef RUNNER_CLI_RESIMULATE_H
#define RUNNER_CLI_RESIMULATE_H

#include "common/json.h"
#include "sim/driver/driver.h"

/* The `sim` command that does it. The caller frees it. */
char *resimulate_command(const char *run, const json_t *settings);
/* Its plan, untraced and without the run's budgets. The run's inputs may have moved since, but not changed. */
struct run_plan *resimulate_plan(const char *run, const json_t *settings, struct input_cache *cache, struct error *err);
/* Carries that out, in a temporary directory. */
bool resimulate(const char *run, const json_t *settings, int64_t *cycles, struct error *err);

#endif
