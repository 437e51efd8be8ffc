#include "common/embedded.h"
#include "common/file.h"
#include "common/lease.h"
#include "reduce/summary/results.h"
#include "runner/cli/help.h"
#include "runner/cli/out_of_memory.h"
#include "runner/cli/scratch.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static bool refuse_without_dashes(const struct command *command, const char *word, struct error *err)
{
    if (command->takes_program)
        return error_set(err, "put '--' before the program: microflow %s [OPTIONS] -- %s ...", command->name, word);
    return error_set(err, "unexpected '%s'; the program's own arguments go after '--'", word);
}

static bool check_operands(const struct command *command, const struct invocation *call, struct error *err)
{
    size_t index = 0;
    for (const char *word = command->operands; word && *word; index++) {
        int length = (int)strcspn(word, " ");
        if (*word != '[' && !invocation_operand(call, index))
            return error_set(err, "%.*s is missing; see 'microflow %s --help'", length, word, command->name);
        word += length + (word[length] != 0);
    }
    const char *extra = invocation_operand(call, index);
    if (extra && command->takes_args)
        return refuse_without_dashes(command, extra, err);
    return !extra || error_set(err, "unexpected '%s'; see 'microflow %s --help'", extra, command->name);
}

/* Where a command takes a RUN and no RESULTS, the results of a campaign with one run stand for it. */
static void open_single_runs(const struct command *command, struct invocation *call)
{
    size_t index = 0;
    for (const char *word = command->operands; word && *word && invocation_operand(call, index); index++) {
        size_t length = strcspn(word, " ");
        bool wants_run =
            memmem(word, length, "RUN", strlen("RUN")) && !memmem(word, length, "RESULTS", strlen("RESULTS"));
        char *run = wants_run ? results_only_run(invocation_operand(call, index)) : NULL;
        if (run)
            json_array_set_new(call->operands, index, json_string_nocheck(run));
        free(run);
        word += length + (word[length] != 0);
    }
}

/* A file is written under a temporary name first, which an interrupt must not leave behind. */
static bool run_guarded(const struct command *command, struct invocation *call, struct error *err)
{
    const char *output = command->output ? json_get_text(call->options, "output", NULL) : NULL;
    if (output && !output_check(output, command->output, err))
        return false;
    char *temporary = output && output_traits[command->output].is_file ? file_temporary_name(output) : NULL;
    struct scratch *scratch = temporary ? scratch_adopt(temporary, err) : NULL;
    bool ok = (scratch || !temporary) && command->run(call, err);
    scratch_destroy(scratch);
    free(temporary);
    return ok;
}

static bool invoke(const struct command *command, int count, char **words, int *exit_status, struct error *err)
{
    struct invocation call = {.given = json_object(), .operands = json_array()};
    json_t *args = json_array();
    bool ok = options_parse(command->options, count, words, call.given, call.operands,
                            command->takes_args ? args : call.operands, err);
    /* The options after a program's name are that program's, so their faults are not the cause. */
    if (ok || (command->takes_program && json_array_size(call.operands)))
        ok = check_operands(command, &call, err) && ok;
    if (ok) {
        if (json_array_size(args))
            json_object_set(call.given, "args", args);
        call.options = json_deep_copy(call.given);
        options_add_defaults(command->options, call.options);
        open_single_runs(command, &call);
        ok = run_guarded(command, &call, err);
        *exit_status = call.exit_status;
    }
    json_decref(args);
    json_decref(call.given);
    json_decref(call.options);
    json_decref(call.operands);
    return ok;
}

static bool dispatch(int count, char **words, int *exit_status, struct error *err)
{
    if (count < 1 || is_help(words[0])) {
        help_print_overview(count < 1 ? stderr : stdout);
        *exit_status = count < 1 ? EXIT_USAGE : 0;
        return true;
    }
    if (!strcmp(words[0], "--version")) {
        printf("microflow %s\n", microflow_version);
        return true;
    }
    const struct command *command = command_find(words[0], err);
    if (!command)
        return false;
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++) {
        if (is_help(words[i])) {
            help_print_command(command, stdout);
            return true;
        }
    }
    return invoke(command, count - 1, words + 1, exit_status, err);
}

static bool finish_output(struct error *err)
{
    if (fflush(stdout))
        return error_system(err, ERROR_IO, errno, "writing to standard output");
    return !ferror(stdout) || error_system(err, ERROR_IO, EIO, "writing to standard output");
}

int main(int count, char **words)
{
    struct error err = {0};
    int exit_status = 0;
    out_of_memory_prepare();
    if (dispatch(count - 1, words + 1, &exit_status, &err) && finish_output(&err))
        return exit_status;
    fflush(stdout);
    lease_unfence_text(err.text);
    fprintf(stderr, "microflow: %s\n", err.text);
    return err.kind == ERROR_INPUT ? EXIT_USAGE : EXIT_NOT_PASSED;
}
