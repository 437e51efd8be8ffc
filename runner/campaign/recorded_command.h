/* A benchmark's `record`: a command that is recorded once, in RESULTS/recordings/ID, for all its runs.
 *
 * The id covers the command and its inputs. The runs' own ids cover the recording's bytes, so they are known only once
 * there is one, and no run of an earlier recording can be taken for a run of a later one. */
#ifndef RUNNER_CAMPAIGN_RECORDED_COMMAND_H
#define RUNNER_CAMPAIGN_RECORDED_COMMAND_H

#include "runner/campaign/campaign.h"
#include "runner/campaign/run_options.h"

struct recorded_command {
    char id[DRIVER_ID_BYTES];
    size_t number;              /* among those of the plan, from 0 */
    struct run_options options; /* `record` has the program's path and all the arguments */
    json_t *named_files;        /* as in named_files.h */
    json_t *inputs;             /* what the id is the hash of */
    bool is_sound;              /* the results hold its recording */
};

/* Checks all that it can without running the command. */
struct recorded_command *recorded_command_create(const struct campaign *campaign, size_t benchmark,
                                                 struct input_cache *cache, struct error *err);
void recorded_command_destroy(struct recorded_command *command);
/* Refuses a machine with a key that would need a recording of its own. */
bool recorded_command_check_machine(const json_t *machine, struct error *err);

/* The caller frees it. */
char *recorded_command_directory(const struct recorded_command *command, const char *results);
/* Reads every byte of the recording in that directory, and of the files that the command reads in place. */
bool recorded_command_is_sound(const struct recorded_command *command, const char *directory);
/* A copy of a run's options, without those that only the recording takes. */
json_t *recorded_command_strip(const json_t *values);

/* For the task. The identity has contents in place of paths. */
json_t *recorded_command_identify(const json_t *values, const json_t *named_files, struct input_cache *cache,
                                  struct error *err);
/* The hash of each file that an argument names by its absolute path. The command may write it, so it is in no id. */
json_t *recorded_command_hash_outside(const json_t *words);
/* The values of record_options. */
json_t *recorded_command_cut(const json_t *values);

#endif
