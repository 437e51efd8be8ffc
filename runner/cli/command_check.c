#include "compiler/mfir/invariants.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"
#include <inttypes.h>

static bool run(struct invocation *call, struct error *err)
{
    struct mfir *mfir = cli_open_mfir(invocation_operand(call, 0), err);
    bool ok = mfir && mfir_verify(mfir, err) && invariants_check(mfir, err);
    if (ok) {
        int64_t rows = 0;
        for (int i = 0; i < mfir_relation_count(mfir); i++)
            rows += mfir_rows(mfir, i);
        size_t shards = mfir_shard_count(mfir);
        printf("%s: %" PRId64 " rows in %zu shard%s; checksums and invariants hold\n", mfir_directory(mfir), rows,
               shards, shards == 1 ? "" : "s");
        if (mfir_info(mfir)->dropped)
            cli_warn("the tracer dropped %" PRId64 " events", mfir_info(mfir)->dropped);
    }
    mfir_close(mfir);
    return ok;
}

const struct command check_command = {
    .name = "check",
    .operands = "RUN",
    .summary = "verify a run's MFIR: every checksum, and the invariants",
    .details = "Stages must come in order, producers before their consumers, and dispatches and stalls must fill the "
               "window's slots. The exit status is 1 if anything is damaged.",
    .example = "microflow check run",
    .run = run,
};
