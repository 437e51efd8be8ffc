#include "compiler/mfir/invariants.h"
#include "reduce/analysis/weighting.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"
#include <inttypes.h>

static bool check_window(void *context, struct analysis *analysis, const struct run_region *region, struct table *table,
                         struct error *err)
{
    (void)context, (void)region, (void)table;
    struct mfir *mfir = analysis->mfir;
    if (!mfir_verify(mfir, err) || !invariants_check(mfir, err))
        return false;
    int64_t rows = 0;
    for (int i = 0; i < mfir_relation_count(mfir); i++)
        rows += mfir_rows(mfir, i);
    size_t shards = mfir_shard_count(mfir);
    printf("%s: %" PRId64 " rows in %zu shard%s; checksums and invariants hold\n", mfir_directory(mfir), rows, shards,
           shards == 1 ? "" : "s");
    if (mfir_info(mfir)->dropped)
        cli_warn("the tracer dropped %" PRId64 " events", mfir_info(mfir)->dropped);
    return true;
}

static bool run(struct invocation *call, struct error *err)
{
    struct run_view *view = cli_open_view(call, invocation_operand(call, 0), err);
    bool ok = view && run_view_visit(view, check_window, NULL, NULL, err);
    run_view_close(view);
    return ok;
}

const struct command check_command = {
    .name = "check",
    .operands = "RUN",
    .summary = "verify a run's MFIR: every checksum, and the invariants",
    .details = "Stages must come in order, producers before their consumers, and dispatches and stalls must fill the "
               "window's slots. Each region of a run is checked. The exit status is 1 if anything is damaged.",
    .example = "microflow check run",
    .options = OPTION_TABLES(region_options),
    .run = run,
};
