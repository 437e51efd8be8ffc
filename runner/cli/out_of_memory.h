/* How a command ends when the host refuses it memory. */
#ifndef RUNNER_CLI_OUT_OF_MEMORY_H
#define RUNNER_CLI_OUT_OF_MEMORY_H

/* From here on, a failed allocation prints a message and exits with 1. It must come before any use of SQLite. */
void out_of_memory_prepare(void);

#endif
