#include "reduce/modules/difference.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"

static bool run(struct invocation *call, struct error *err)
{
    struct run_view *before = cli_open_view(call, invocation_operand(call, 0), err);
    struct run_view *after = before ? cli_open_view(call, invocation_operand(call, 1), err) : NULL;
    struct table *table = after ? difference_table(before, after, err) : NULL;
    run_view_close(before);
    run_view_close(after);
    return cli_print_table(call, table, err);
}

const struct command diff_command = {
    .name = "diff",
    .operands = "RUN RUN",
    .summary = "split the change in cycles between two runs by cause and function",
    .details = "The column `change` is the second run's cycles less the first's, and sums exactly to the whole change.",
    .example = "microflow diff results/study/runs/mcf/base results/study/runs/mcf/mshrs --top 10",
    .options = OPTION_TABLES(region_options, format_options, top_options),
    .run = run,
};
