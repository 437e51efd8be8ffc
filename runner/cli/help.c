#include "runner/cli/help.h"
#include "common/alloc.h"
#include "common/text.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_WIDTH = 100, HELP_INDENT = 30 };

const char help_tagline[] = "why is this program slow on this core, and what would fix it?";
const char help_exit_statuses[] = "0 success; 1 a run did not pass, or stored data is damaged; 2 bad usage or input; "
                                  "75 a campaign stopped cleanly with work left.";

/* Continues a line that already has `column` characters. */
static void print_wrapped(const char *text, int column, int indent, FILE *out)
{
    if (column && column + 2 > indent) {
        fputc('\n', out);
        column = 0;
    }
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > HELP_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column <= indent ? indent - column : 1, "", length, text);
        text += length;
        if (*text == '\n') {
            fputc('\n', out);
            column = 0;
        }
        text += *text != 0;
    }
    fputc('\n', out);
}

void help_print_overview(FILE *out)
{
    fprintf(out, "Microflow: %s\n\nUsage: microflow COMMAND [OPTIONS]\n\nCommands:\n", help_tagline);
    for (const struct command *const *command = commands; *command; command++)
        print_wrapped((*command)->summary, fprintf(out, "  %s", (*command)->name), 14, out);
    fputs("\n'microflow COMMAND --help' shows a command's options and an example.\n"
          "'microflow --version' shows the version.\n\nExit status:\n",
          out);
    print_wrapped(help_exit_statuses, 0, 2, out);
}

char *help_usage(const struct command *command)
{
    const char *operands = command->operands ? command->operands : "";
    return xformat("microflow %s%s%s%s%s", command->name, *operands ? " " : "", operands,
                   command->options ? " [OPTIONS]" : "", command->takes_args ? " [-- ARGS]" : "");
}

char *help_sentence(const struct command *command)
{
    return xformat("%c%s.", toupper((unsigned char)*command->summary), command->summary + 1);
}

char *help_option_usage(const struct option_spec *spec)
{
    const char letter[] = {'-', spec->letter, ',', ' ', 0};
    return xformat("%s--%s%s%s", spec->letter ? letter : "", spec->name, spec->type == OPTION_FLAG ? "" : " ",
                   option_placeholder(spec));
}

char *help_describe(const struct option_spec *spec)
{
    char *text = unit_explain(spec->unit, spec->help ? spec->help : "");
    if (spec->most && spec->most < INT32_MAX) {
        char *range = unit_describe_range(spec->unit, spec->least, spec->most);
        text_append(&text, " (%s)", range);
        free(range);
    }
    if (spec->list || spec->type == OPTION_SETTINGS)
        text_append(&text, " (repeatable)");
    if (spec->fallback)
        text_append(&text, " (default: %s)", spec->fallback);
    return text;
}

void help_print_command(const struct command *command, FILE *out)
{
    char *usage = help_usage(command), *sentence = help_sentence(command);
    fprintf(out, "Usage: %s\n\n", usage);
    print_wrapped(sentence, 0, 0, out);
    free(sentence);
    free(usage);
    if (command->details) {
        fputc('\n', out);
        print_wrapped(command->details, 0, 0, out);
    }
    const char *group = NULL;
    OPTIONS_EACH(spec, command->options) {
        if (!group || (spec->group && strcmp(group, spec->group) != 0))
            fprintf(out, "\n%s:\n", group = spec->group ? spec->group : "Options");
        char *name = help_option_usage(spec), *text = help_describe(spec);
        print_wrapped(text, fprintf(out, "  %s", name), HELP_INDENT, out);
        free(name);
        free(text);
    }
    fputs("\nExample:\n", out);
    for (const char *line = command->example; line && *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "  %.*s\n", length, line);
        line += length + (line[length] != 0);
    }
}
