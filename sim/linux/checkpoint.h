/* A Linux guest between two instructions, in a file: registers, memory, the kernel's state, and all that the program
 * has done to its files and printed. What it has not changed comes from its inputs again. */
#ifndef SIM_LINUX_CHECKPOINT_H
#define SIM_LINUX_CHECKPOINT_H

#include "sim/workload/guest.h"

/* `identity` is 32 characters that stand for the program and its inputs. The file appears whole or not at all. */
bool checkpoint_save(struct guest *guest, const char *identity, const char *path, struct error *err);
/* The guest must be new. One with a tracker needs the checkpoint of a guest that had one. After a failure, neither it
 * nor its working directory is of any use. */
bool checkpoint_restore(struct guest *guest, const char *identity, const char *path, struct error *err);

#endif
