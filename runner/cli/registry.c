#include "runner/cli/command.h"

/* One line a command, in the order of the help. */
/* clang-format off */
#define COMMANDS(X) \
    /* campaigns */ \
    X(run) \
    X(status) \
    X(reduce) \
    X(report) \
    X(pack) \
    /* one simulation */ \
    X(sim) \
    X(clock) \
    /* traces */ \
    X(compile) \
    X(check) \
    /* analyses */ \
    X(diagnose) \
    X(analyze) \
    X(query) \
    X(whatif) \
    X(diff) \
    /* other tools' formats */ \
    X(import) \
    X(export) \
    /* the program itself */ \
    X(schema) \
    X(completion) \
    X(manual) \
    X(help)
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

COMMANDS(DECLARE)

const struct command *const commands[] = {COMMANDS(ADDRESS) NULL};
