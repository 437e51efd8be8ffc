/* How processes share the compiling of one trace, with no lock, while any of them may be suspended or killed.
 *
 * A *step* makes some files of MFIR and a receipt. A process makes them in a *staging directory* of its own inside
 * trace/, and *publishes* them by renaming their folder to the step's name. Only the first rename succeeds, since the
 * receipt never leaves that folder, so a step's files all come from one process. Any process may then *install* them,
 * by moving them into mfir/.
 *
 * Every path that is changed leads through the staging directory. That goes away with its trace, so a process that
 * wakes after the trace was finished or replaced can change nothing, and cannot publish what it has read since. */
#ifndef COMPILER_STAGING_H
#define COMPILER_STAGING_H

#include "common/json.h"

struct staging {
    const char *run_directory; /* as it was given, for reading */
    char *directory;
    char *fenced_run; /* the run's directory, by way of `directory` */
    char *files;      /* where the step in hand writes */
};

/* Call it before reading anything that a step depends on. After a failure there is nothing to close. */
bool staging_open(struct staging *staging, const char *run_directory, struct error *err);
/* False if the directory had gone already: then the step's errors mean nothing. */
bool staging_close(struct staging *staging);

/* `step` is a name in trace/, and `receipt` may be null. Losing to another process is no error. */
bool staging_publish(const struct staging *staging, const char *step, const json_t *receipt, struct error *err);
bool staging_install(const struct staging *staging, const char *step, struct error *err);
json_t *staging_read_receipt(const char *run_directory, const char *step, struct error *err);

/* Removes a file from trace/ or mfir/, if it can. */
void staging_unlink(const struct staging *staging, const char *folder, const char *name);
/* Takes trace/ away in one step, and the staging directories with it. staging_sweep then frees the space. */
bool staging_retire_trace(const struct staging *staging, struct error *err);
void staging_sweep(const char *run_directory);

#endif
