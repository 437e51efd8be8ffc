#include "reduce/export/export.h"
#include "runner/cli/open_run.h"
#include <inttypes.h>
#include <string.h>

static const struct option_spec export_options[] = {
    {"to", .type = OPTION_CHOICE, .choices = "kanata|perfetto", .group = "Options", .help = "the viewer's format",
     .role = OPTION_LOCAL},
    {"output", 'o', OPTION_PATH, .placeholder = "FILE", .help = "the file to write", .role = OPTION_LOCAL},
    {"instructions", .type = OPTION_COUNT, .least = 1, .most = EXPORT_LIMIT_INSTRUCTIONS, .fallback = "4000",
     .help = "length of the window, with the squashed instructions", .role = OPTION_LOCAL},
    {"cycle", .type = OPTION_COUNT, .help = "start from the first instruction that retires in this cycle or later",
     .role = OPTION_LOCAL},
    {0},
};

static bool start_at_cycle(struct invocation *call, struct error *err)
{
    int64_t cycle = json_get_integer(call->given, "cycle", 0);
    if (cli_filters_given(call))
        return error_set(err, "--cycle names one instruction, so it takes no filter");
    struct mfir *mfir = cli_open_mfir(invocation_operand(call, 0), err);
    if (!mfir)
        return false;
    int64_t row = mfir_seek(mfir, MFIR_RETIRED, (struct mfir_filter){INSN_COMMIT, cycle, INT64_MAX}, 0);
    json_object_set_new(call->given, "seq", json_integer(mfir_value(mfir, MFIR_RETIRED, row, INSN_SEQ)));
    bool ok = mfir_status(mfir, err) &&
              (row != MFIR_NULL || error_set(err, "--cycle: nothing retires from cycle %" PRId64 " on", cycle));
    mfir_close(mfir);
    return ok;
}

static bool run(struct invocation *call, struct error *err)
{
    const char *format = json_get_text(call->options, "to", NULL), *path = json_get_text(call->options, "output", NULL);
    if (!format || !path)
        return error_set(err, "export needs --to kanata or --to perfetto, and -o FILE");
    if (json_object_get(call->given, "cycle") && !start_at_cycle(call, err))
        return false;
    struct analysis *analysis = cli_open_run(call, invocation_operand(call, 0), err);
    struct export_window window = {0};
    bool ok = analysis &&
              export_window_read(&window, analysis, json_get_integer(call->options, "instructions", 0), err) &&
              export_file(&window, strcmp(format, "kanata") == 0 ? export_kanata : export_perfetto, path, err);
    if (ok)
        fprintf(stderr, "%s: %zu instructions, seq %" PRId64 " to %" PRId64 "\n", path, window.count,
                window.rows[0][INSN_SEQ], window.rows[window.count - 1][INSN_SEQ]);
    export_window_release(&window);
    analysis_close(analysis);
    return ok;
}

const struct command export_command = {
    .name = "export",
    .operands = "RUN",
    .summary = "write a window of a run for Konata or Perfetto",
    .details = "The window lies around the chain of the worst symptom, or of the instruction that the options choose.",
    .example = "microflow export run --to kanata -o chain.log\n"
               "microflow export run --to perfetto --seq 81979 --instructions 500 -o load.json",
    .options = OPTION_TABLES(export_options, filter_options, seq_options),
    .run = run,
};
