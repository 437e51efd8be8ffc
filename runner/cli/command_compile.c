#include "runner/cli/open_run.h"

static bool run(struct invocation *call, struct error *err)
{
    return cli_compile_run(invocation_operand(call, 0), 0, err);
}

const struct command compile_command = {
    .name = "compile",
    .operands = "RUN",
    .summary = "turn a run's trace into MFIR",
    .details = "RUN/trace/ becomes RUN/mfir/. The commands that need MFIR do this themselves when it is missing.",
    .example = "microflow compile run",
    .run = run,
};
