/* Waiting, for a minute at most, for what another host has written: NFS shows new files late. */
#ifndef RUNNER_PROCESS_AWAIT_H
#define RUNNER_PROCESS_AWAIT_H

#include <stdbool.h>

void await_file(const char *directory, const char *name);
void await_condition(const char *directory, bool (*holds)(const void *context), const void *context);

#endif
