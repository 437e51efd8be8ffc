/* Runs a program of this host under the recorder, and writes its recording. */
#ifndef RUNNER_RECORD_RECORD_H
#define RUNNER_RECORD_RECORD_H

#include "common/options.h"

/* The options of `microflow record` that say what to keep: the window, the regions, the thread and the process. */
extern const struct option_spec record_options[];

struct record_request {
    const char *const *command;     /* ends with a null pointer; the first word is looked up in PATH */
    const json_t *options;          /* as options_parse makes them from record_options */
    const char *output;             /* the recording's path */
    const char *directory;          /* where the program runs, or null for the current one */
    const char *const *environment; /* KEY=VALUE, added to this process's; null, or ends with a null pointer */
    const char *stdin_path, *stdout_path, *stderr_path; /* each null to inherit the stream */
    /* Called several times a second with the instructions so far. May be null. */
    void (*progress)(void *context, uint64_t instructions);
    void *context;
    /* SIGINT, SIGQUIT, SIGTERM and SIGHUP go to the program, and the recording is finished when that ends. Otherwise
     * they take their usual course, and the program dies with this process. No other thread may be waiting for them. */
    bool survives_interrupts;
};

struct record_summary {
    uint64_t instructions, kept_instructions, bytes;
    uint32_t threads, processes;
    uint32_t process;       /* the number of the one that was recorded */
    char process_list[640]; /* the busiest, with their shares of the instructions: "2 cc1 (97%), 1 gcc (3%)" */
    int exit_code;          /* of the command, if it exited */
    int signal;             /* that ended it, or 0 */
    bool was_interrupted;   /* this process got one of the signals that it survives */
    char warning[512];      /* empty, or what the user should know: that most of the work was in a child, for one */
    char unreached[512];    /* empty, or a warning about the first marker that was not reached */
};

/* True if there is a recording, also of a program that failed or crashed. */
bool record_program(const struct record_request *request, struct record_summary *summary, struct error *err);

#endif
