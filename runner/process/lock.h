/* One launch at a time in a results directory. The lock frees itself when its holder dies.
 *
 * On the holder's host, flock decides. It cannot between hosts (some cluster file systems keep it local, and a host
 * that dies keeps it for minutes), so the holder also rewrites the file each second, and other hosts watch that. */
#ifndef RUNNER_PROCESS_LOCK_H
#define RUNNER_PROCESS_LOCK_H

#include "common/error.h"

struct lock;

struct lock *lock_acquire(const char *results, struct error *err);
void lock_release(struct lock *lock);
/* Makes the next launch wait until this process is gone as well. */
void lock_join(const char *results);
/* A quick answer, which may be a few seconds out of date for another host's launch. */
bool lock_is_held(const char *results);

#endif
