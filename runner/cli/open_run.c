#include "runner/cli/open_run.h"
#include "compiler/compile.h"

const struct option_spec filter_options[] = {
    {"function", .type = OPTION_TEXT, .placeholder = "NAME", .group = "Filters",
     .help = "start only from this function's instructions", .role = OPTION_LOCAL},
    {"pc", .type = OPTION_COUNT, .placeholder = "ADDRESS", .help = "start only from this instruction",
     .role = OPTION_LOCAL},
    {"class", .type = OPTION_CHOICE, .choices = "iq-wait|memory|execute|rob-drain", .placeholder = "CLASS",
     .help = "start only from symptoms of class iq-wait, memory, execute or rob-drain", .role = OPTION_LOCAL},
    {0},
};

const struct option_spec seq_options[] = {
    {"seq", .type = OPTION_COUNT, .group = "Filters", .help = "start the chain from this dynamic instruction",
     .role = OPTION_LOCAL},
    {0},
};

unsigned cli_filters_given(const struct invocation *call)
{
    return (json_object_get(call->given, "function") ? FILTER_FUNCTION : 0U) |
           (json_object_get(call->given, "pc") ? FILTER_PC : 0U) |
           (json_object_get(call->given, "class") ? FILTER_CLASS : 0U) |
           (json_object_get(call->given, "seq") ? FILTER_SEQ : 0U);
}

struct mfir *cli_open_mfir(const char *run_directory, struct error *err)
{
    return compile_run(run_directory, err) ? mfir_open(run_directory, err) : NULL;
}

struct analysis *cli_open_run(const struct invocation *call, const char *run_directory, struct error *err)
{
    struct analysis_filter filter = {cli_filters_given(call), json_get_text(call->given, "function", NULL),
                                     json_get_text(call->given, "class", NULL), json_get_integer(call->given, "pc", 0),
                                     json_get_integer(call->given, "seq", 0)};
    if (filter.given & FILTER_SEQ && filter.given != FILTER_SEQ) {
        error_format(err, ERROR_INPUT, 0, "--seq names one instruction, so it takes no other filter");
        return NULL;
    }
    return compile_run(run_directory, err) ? analysis_open(run_directory, &filter, err) : NULL;
}
