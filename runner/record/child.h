/* The command's first process, under the recorder. */
#ifndef RUNNER_RECORD_CHILD_H
#define RUNNER_RECORD_CHILD_H

#include "runner/record/record.h"
#include <signal.h>
#include <sys/types.h>

struct recorded_child {
    pid_t pid; /* 0 once it has ended */
    int exit_code, signal;
};

/* `path` is the command's file, and `channel` the descriptor that the recorder gets. It dies with this thread. */
bool recorded_child_start(struct recorded_child *child, const struct record_request *request, const char *recorder,
                          const char *path, int channel, struct error *err);
/* The files of the libraries that `interpreter` would load with the program, a line each as ldd prints them. None of
 * the program's code runs. Null if the loader fails. The caller frees it. */
char *recorded_child_list_libraries(const struct record_request *request, const char *interpreter, const char *path);
bool recorded_child_has_ended(struct recorded_child *child);
/* Asks it to end, and soon makes it. */
void recorded_child_stop(struct recorded_child *child);

/* The signals that would end this process while it records: that for a file's size, and with `interrupts` those by
 * which a user ends a command. */
struct held_signals {
    bool has_interrupted; /* one has come that this process would not have ignored */
    sigset_t held, former;
};

void held_signals_hold(struct held_signals *signals, bool interrupts);
/* Sends on those that the terminal has not sent to the child too. */
void held_signals_forward(struct held_signals *signals, const struct recorded_child *child);
/* Those that are left are dropped. */
void held_signals_release(struct held_signals *signals);

#endif
