/* A host is somebody else's simulator, built with Microflow's listeners. A campaign names its kind and its binary, and
 * the kind writes the `command` of runner/campaign/external.h that starts it. */
#ifndef RUNNER_CAMPAIGN_HOST_KIND_H
#define RUNNER_CAMPAIGN_HOST_KIND_H

#include "runner/campaign/run_options.h"

/* A new kind is a file host_NAME.c that defines NAME_host, and a word here. */
#define HOST_KINDS(X) X(gem5) X(champsim)

/* A host finds the directory for its trace, and its budget of cycles, in these variables. */
#define HOST_TRACE_VARIABLE "MICROFLOW_TRACE"
#define HOST_CYCLES_VARIABLE "MICROFLOW_MAX_CYCLES"

struct host_kind {
    const char *name;     /* the value of "host", and the name of its page in docs/ */
    const char *title;    /* in a sentence */
    const char *workload; /* the key of what it runs, which a benchmark must have */
    /* The options that it honours without a placeholder, besides the budget. Ends with null. */
    const char *const *applied;
    bool runs_program; /* so `env` is the program's, and a run may end before its window does */
    /* Appends the words that follow the binary. It may add to the options. */
    bool (*write_command)(json_t *options, json_t *command, struct error *err);
    /* Refuses what the host would get wrong in silence. Unless `thorough`, it reads little. */
    bool (*check_workload)(const struct run_options *options, bool thorough, struct error *err);
};

#define DECLARE_HOST_KIND(name) extern const struct host_kind name##_host;
HOST_KINDS(DECLARE_HOST_KIND)

/* Null for options without "host". */
const struct host_kind *host_kind_of(const json_t *options);
/* Gives a host's options their "command", and refuses any option that would have no effect. Other options only have to
 * lack the keys of hosts. */
bool host_kind_expand(json_t *options, struct error *err);
/* Whether it can be started and, as far as its contents tell, has the listeners. It may read the whole file. */
bool host_kind_check_binary(const struct host_kind *kind, const char *path, struct error *err);

#endif
