/* The man page, from the same declarations as --help. */
#include "common/embedded.h"
#include "runner/cli/help.h"
#include <stdlib.h>

/* In troff a line that starts with a dot is a request, and '-', '\'' and '`' may become other characters, which could
 * not be copied into a shell. */
static void print_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                             : *at == '`'  ? "\\(ga"
                                           : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*at);
    }
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

/* Takes the text. */
static void print_made(const char *before, char *text, const char *after)
{
    print_between(before, text, after);
    free(text);
}

static void print_command(const struct command *command)
{
    printf(".SS %s\n", command->name);
    print_made("\\fB", help_usage(command), "\\fR\n");
    print_made(".PP\n", help_sentence(command), "\n");
    if (command->details)
        print_between("", command->details, "\n");
    OPTIONS_EACH(spec, command->options) {
        print_made(".TP\n\\fB", help_option_usage(spec), "\\fR\n");
        print_made("", help_describe(spec), "\n");
    }
    print_between(".PP\nExample:\n.RS 2\n.EX\n", command->example, "\n.EE\n.RE\n");
}

static bool run(struct invocation *call, struct error *err)
{
    (void)call, (void)err;
    printf(".TH MICROFLOW 1 \"\" \"Microflow %s\" \"User Commands\"\n.nh\n.ad l\n", microflow_version);
    print_between(".SH NAME\nmicroflow \\- ", help_tagline, "\n");
    print_between(".SH SYNOPSIS\n.nf\n", "microflow COMMAND [OPTIONS]\nmicroflow [COMMAND] --help\nmicroflow --version",
                  "\n.fi\n");
    print_between(
        ".SH DESCRIPTION\n",
        "Microflow simulates x86-64 and RISC-V programs, records cause and effect in each, and says where the "
        "time goes and what would fix it. RUN is one run's directory, and RESULTS a campaign's. Results go to "
        "standard output; progress and errors go to standard error.",
        "\n.SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    print_between(".SH EXIT STATUS\n", help_exit_statuses, "\n");
    puts(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nWhen it is set and not empty, a campaign's progress has no colour.");
    print_between(".SH FILES\nBeneath the installation's prefix:\n.TP\nshare/microflow\n",
                  "Example campaigns, their guest programs, Slurm scripts and the JSON Schema of campaign files.",
                  "\n.TP\nshare/doc/microflow\nThe manual.\n");
    return true;
}

const struct command manual_command = {
    .name = "manual",
    .summary = "print the man page",
    .example = "microflow manual | man -l -",
    .run = run,
};
