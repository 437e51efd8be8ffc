#include "reduce/analysis/diagnosis_text.h"
#include "runner/cli/open_run.h"
#include <stdlib.h>

static bool run(struct invocation *call, struct error *err)
{
    struct analysis *analysis = cli_open_run(call, invocation_operand(call, 0), err);
    char *text = analysis ? diagnosis_text(analysis, err) : NULL;
    analysis_close(analysis);
    if (!text)
        return false;
    fputs(text, stdout);
    free(text);
    return true;
}

const struct command diagnose_command = {
    .name = "diagnose",
    .operands = "RUN",
    .summary = "say in words what costs the time, where, why and what to try",
    .details = "'microflow analyze RUN diagnosis' gives the same as one row.",
    .example = "microflow diagnose run\n"
               "microflow diagnose run --function main",
    .options = OPTION_TABLES(filter_options),
    .run = run,
};
