/* A machine that is another simulator: a command whose words hold placeholders such as {trace} and {args}. */
#ifndef RUNNER_CAMPAIGN_EXTERNAL_H
#define RUNNER_CAMPAIGN_EXTERNAL_H

#include "sim/driver/driver.h"

/* Makes the program, and any other word that names a file beside the campaign, an absolute path. */
bool external_locate(json_t *command, const char *directory, struct error *err);
/* Checks a run's options against its command, and returns all that identifies it, with contents in place of paths. */
json_t *external_identify(const json_t *options, struct input_cache *cache, struct error *err);
/* The words to execute. */
json_t *external_words(const json_t *options, const char *trace_directory, struct error *err);

#endif
