/* The folder of `microflow explain`: a campaign's results, with that campaign's file and inputs inside.
 *
 * Each explanation has a numbered folder of inputs to itself, so a later one removes nothing. */
#ifndef RUNNER_EXPLAIN_FOLDER_H
#define RUNNER_EXPLAIN_FOLDER_H

#include "common/lease.h"
#include "runner/explain/subject.h"

struct explain_folder {
    char *path;     /* as the user would name it */
    char *absolute; /* the same */
    char *campaign; /* the path of the campaign's file */
    char *inputs;   /* absolute */
    struct lease *lease;
    int made_levels; /* of `path`, which did not exist before */
};

/* A file's name as that of a benchmark or a machine. The caller frees it. */
char *explain_name(const char *path);

/* Makes and leases the folder, with an empty folder of inputs. A null `given` takes the first of results/explain-NAME,
 * results/explain-NAME-2, ... that does not exist. */
bool explain_folder_open(struct explain_folder *folder, const char *given, const char *name, struct error *err);
/* Writes the campaign's file, and leaves the folder to a launch. `keys` are "description", "machines" and the like. */
bool explain_folder_write_campaign(struct explain_folder *folder, const json_t *benchmark, const json_t *keys,
                                   struct error *err);
/* Removes the inputs, and the folder if it was made for them. */
void explain_folder_abandon(struct explain_folder *folder);
/* Also safe on a zeroed folder, and after a failure. */
void explain_folder_close(struct explain_folder *folder);

#endif
