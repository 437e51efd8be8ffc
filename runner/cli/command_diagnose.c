#include "reduce/modules/diagnosis_text.h"
#include "runner/cli/open_run.h"
#include <stdlib.h>

static bool run(struct invocation *call, struct error *err)
{
    struct run_view *view = cli_open_view(call, invocation_operand(call, 0), err);
    char *text = view ? diagnosis_describe(view, err) : NULL;
    run_view_close(view);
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
    .details = "'microflow analyze RUN diagnosis' gives the same as one row. A run with regions is diagnosed as its "
               "weighted whole, with evidence from the region where the largest cause costs most.",
    .example = "microflow diagnose run\n"
               "microflow diagnose run --function main",
    .options = OPTION_TABLES(filter_options, region_options),
    .run = run,
};
