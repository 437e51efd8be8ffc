/* For a caller that must refuse a command before it does other work. */
#ifndef RUNNER_RECORD_CHECK_H
#define RUNNER_RECORD_CHECK_H

#include "runner/record/program.h"

/* Refuses what record_program would before it starts the command: its options, its file, or a host with no recorder.
 * The request needs no output. The caller frees the target's path, also after a failure. */
bool record_check(const struct record_request *request, struct record_target *target, struct error *err);
/* Whether the file starts as a recording does. */
bool record_is_recording(const char *path);

#endif
