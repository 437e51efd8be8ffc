#include "runner/cli/help.h"

static bool run(struct invocation *call, struct error *err)
{
    const char *name = invocation_operand(call, 0);
    const struct command *command = name ? command_find(name, err) : NULL;
    if (command)
        help_print_command(command, stdout);
    else if (!name)
        help_print_overview(stdout);
    return command || !name;
}

const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "list the commands, or describe one",
    .example = "microflow help run",
    .run = run,
};
