/* A subcommand of `microflow`: one file, command_NAME.c, that defines NAME_command, and one line in registry.c. */
#ifndef RUNNER_CLI_COMMAND_H
#define RUNNER_CLI_COMMAND_H

#include "common/options.h"
#include "runner/cli/output.h"
#include <stdio.h>

enum { EXIT_NOT_PASSED = 1, EXIT_USAGE = 2, EXIT_WORK_LEFT = 75 };

struct invocation {
    json_t *given;   /* the options on the command line; with `takes_args`, the words after `--` are under "args" */
    json_t *options; /* the same, and the defaults */
    json_t *operands;
    int exit_status; /* of a command that returns true; starts as 0 */
};

struct command {
    const char *name;
    /* "RUN [MODULE]": each word is one operand, optional in brackets. Their number is checked before `run`. */
    const char *operands;
    bool takes_args;    /* accepts `-- ARGS` */
    bool takes_program; /* the first of those is the program */
    const char *summary;
    const char *details;                      /* a paragraph for --help, or null */
    const char *example;                      /* whole command lines, one a line */
    const struct option_spec *const *options; /* OPTION_TABLES(...), or null */
    enum output_kind output;                  /* what its --output names */
    /* False prints the error and exits with 2 for ERROR_INPUT, else 1. Standard output is checked afterwards. */
    bool (*run)(struct invocation *call, struct error *err);
};

/* Ends with a null pointer. */
extern const struct command *const commands[];

const struct command *command_find(const char *name, struct error *err);

/* Null when the operand was left out. */
static inline const char *invocation_operand(const struct invocation *call, size_t index)
{
    return json_string_value(json_array_get(call->operands, index));
}

#endif
