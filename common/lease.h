/* One writer at a time in a directory, with no help from the file system's locks.
 *
 * A writer's lease is a folder DIRECTORY/.lease-TOKEN, with a file that names the writer and that it rewrites each
 * second: its heartbeat. A lease has expired when its process is gone, or, on another host, when its heartbeat has
 * stopped for a few seconds. That writer may only be suspended, so every writer is fenced: it reaches the directory as
 * DIRECTORY/.lease-TOKEN/.., and once the next writer has removed the folder, that path leads nowhere. */
#ifndef COMMON_LEASE_H
#define COMMON_LEASE_H

#include "common/error.h"

#define LEASE_PREFIX ".lease-"

enum lease_manner {
    LEASE_TAKE_OVER, /* removes expired leases */
    LEASE_BESIDE,    /* leaves them, for a writer that cannot harm the work of a suspended one */
};

struct lease;

/* The directory must exist. A lease that has not expired is an ERROR_INPUT that names its holder as "another `what`".
 */
struct lease *lease_acquire(const char *directory, enum lease_manner manner, const char *what, struct error *err);
void lease_release(struct lease *lease);

/* The fenced path of the directory, through which all writing must go. */
const char *lease_path(const struct lease *lease);
const char *lease_folder(const struct lease *lease);
/* True once another writer has taken over, or the directory has been moved or removed. */
bool lease_is_lost(const struct lease *lease);
/* The same as of the last heartbeat, which costs nothing to ask. */
bool lease_was_lost(const struct lease *lease);

/* A quick answer, which may be a few seconds out of date for a writer on another host. */
bool lease_is_held(const char *directory);
/* Turns the fenced paths in a message into plain ones. */
void lease_unfence_text(char *text);

#endif
