/* Finds the file that a command runs, and says what can record it. */
#ifndef RUNNER_RECORD_PROGRAM_H
#define RUNNER_RECORD_PROGRAM_H

#include "common/instruction_set.h"
#include "runner/record/record.h"

struct record_target {
    char *path; /* it has a slash, and is relative to the directory in which the program runs */
    enum instruction_set set;
};

/* Looks the command up as a shell would, and refuses what cannot be recorded. The caller frees the path. */
bool record_find_target(const struct record_request *request, struct record_target *target, struct error *err);
/* The recorder's file, which the caller frees. Null if this host or this installation has none. */
char *record_find_recorder(struct error *err);

#endif
