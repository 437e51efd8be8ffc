#include "compiler/import/import.h"
#include "runner/cli/print.h"

static const struct option_spec import_options[] = {
    {"output", 'o', OPTION_PATH, .placeholder = "RUN", .group = "Options", .help = "a new or empty directory",
     .role = OPTION_LOCAL},
    {"elf", .type = OPTION_PATH, .placeholder = "FILE",
     .help = "the traced program (RISC-V, x86-64 or AArch64), for functions, loops and lines"},
    {"width", .type = OPTION_COUNT, .least = 1, .most = 4096,
     .help = "dispatch slots in a cycle; by default, the largest group in the log"},
    {"isa", .type = OPTION_TEXT, .placeholder = "NAME",
     .help = "read the disassembly as riscv, arm or x86; by default, whichever fits best"},
    {"allow-incomplete", .type = OPTION_FLAG, .help = "keep what comes before a damaged or cut-off place"},
    {"period", .type = OPTION_COUNT, .least = 1, .placeholder = "TICKS", .group = "O3PipeView",
     .help = "ticks in a cycle; by default, inferred"},
    {"stage", .type = OPTION_SETTINGS, .placeholder = "NAME=STAGE", .group = "Kanata",
     .help = "take the log's stage NAME as fetch, decode, rename, dispatch, ready, issue, writeback, commit or none"},
    {"thread", .type = OPTION_COUNT, .help = "the thread to import; by default, the first in the log"},
    {0},
};

static bool run(struct invocation *call, struct error *err)
{
    struct import_options options = {.path = invocation_operand(call, 0),
                                     .run_directory = json_get_text(call->options, "output", NULL),
                                     .elf_path = json_get_text(call->options, "elf", NULL),
                                     .width = json_get_integer(call->options, "width", 0),
                                     .period_ticks = json_get_integer(call->options, "period", 0),
                                     .stages = json_object_get(call->options, "stage"),
                                     .isa = json_get_text(call->options, "isa", NULL),
                                     .thread = json_get_integer(call->options, "thread", -1),
                                     .allow_incomplete = options_flag(call->options, "allow_incomplete")};
    if (!options.run_directory)
        return error_set(err, "import needs -o RUN");
    json_t *summary = import_log(&options, err);
    if (!summary)
        return false;
    cli_print_json(summary);
    json_decref(summary);
    return true;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "turn a gem5 O3PipeView or Kanata log into a run",
    .details = "The format and the compression are recognised by content. What the log does not record is inferred "
               "where it can be, and marked so; an analysis that needs more says what is missing.",
    .example = "microflow import m5out/trace.out.gz -o run --elf program\n"
               "microflow import kanata.log -o run --stage Sc=ready",
    .options = OPTION_TABLES(import_options),
    .output = OUTPUT_RUN,
    .run = run,
};
