#include "reduce/export/export.h"
#include "reduce/modules/diagnosis.h"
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

static bool start_at_cycle(struct invocation *call, struct run_view *view, struct error *err)
{
    int64_t cycle = json_get_integer(call->given, "cycle", 0);
    if (cli_filters_given(call))
        return error_set(err, "--cycle names one instruction, so it takes no filter");
    if (view->whole)
        return error_set(err, "--cycle counts within one region of %s; say which with --region N", view->directory);
    struct analysis *analysis = run_view_analysis(view, 0, err);
    struct mfir *mfir = analysis->mfir;
    int64_t row = mfir_seek(mfir, MFIR_RETIRED, (struct mfir_filter){INSN_COMMIT, cycle, INT64_MAX}, 0);
    analysis->filter = (struct analysis_filter){FILTER_SEQ, .seq = mfir_value(mfir, MFIR_RETIRED, row, INSN_SEQ)};
    return mfir_status(mfir, err) &&
           (row != MFIR_NULL || error_set(err, "--cycle: nothing retires from cycle %" PRId64 " on", cycle));
}

/* Of a whole, the region in which its chain lies. */
static struct analysis *open_window(struct run_view *view, struct region_choice *choice, struct error *err)
{
    bool chosen = !view->whole || diagnosis_choose_region(view, choice, err);
    return chosen ? run_view_analysis(view, choice->number, err) : NULL;
}

static void say_written(const char *path, const struct export_window *window, const struct run_view *view,
                        const struct region_choice *choice)
{
    fprintf(stderr, "%s: %zu instructions, seq %" PRId64 " to %" PRId64, path, window->count, window->rows[0][INSN_SEQ],
            window->rows[window->count - 1][INSN_SEQ]);
    if (view->whole)
        fprintf(stderr, ", of region %zu of %zu, where %s", choice->number, view->regions.count, choice->why);
    else if (view->region)
        fprintf(stderr, ", of region %zu", view->region);
    fputc('\n', stderr);
}

static bool run(struct invocation *call, struct error *err)
{
    const char *format = json_get_text(call->options, "to", NULL), *path = json_get_text(call->options, "output", NULL);
    if (!format || !path)
        return error_set(err, "export needs --to kanata or --to perfetto, and -o FILE");
    struct run_view *view = cli_open_view(call, invocation_operand(call, 0), err);
    bool ready = view && (!json_object_get(call->given, "cycle") || start_at_cycle(call, view, err));
    struct region_choice choice = {0};
    struct analysis *analysis = ready ? open_window(view, &choice, err) : NULL;
    struct export_window window = {0};
    bool ok = analysis &&
              export_window_read(&window, analysis, json_get_integer(call->options, "instructions", 0), err) &&
              export_file(&window, strcmp(format, "kanata") == 0 ? export_kanata : export_perfetto, path, err);
    if (ok)
        say_written(path, &window, view, &choice);
    export_window_release(&window);
    run_view_close(view);
    return ok;
}

const struct command export_command = {
    .name = "export",
    .operands = "RUN",
    .summary = "write a window of a run for Konata or Perfetto",
    .details = "The window lies around the chain of the worst symptom, or of the instruction that the options choose. "
               "Of a run with regions, it is in the region from which the diagnosis takes its evidence.",
    .example = "microflow export run --to kanata -o chain.log\n"
               "microflow export run --to perfetto --seq 81979 --instructions 500 -o load.json",
    .options = OPTION_TABLES(export_options, filter_options, seq_options, region_options),
    .output = OUTPUT_FILE,
    .run = run,
};
