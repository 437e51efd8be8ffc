/* The tables that completion.bash reads, from the commands' declarations. */
#include "common/embedded.h"
#include "reduce/modules/registry.h"
#include "runner/cli/command.h"
#include "sim/machine/machine.h"
#include <string.h>

static void print_commands(void)
{
    for (const struct command *const *command = commands; *command; command++)
        printf("%s ", (*command)->name);
}

static void print_settings(void)
{
    json_t *settings = machine_to_json(&(struct machine){0}), *value;
    const char *key;
    json_object_foreach(settings, key, value)
        printf("%s= ", key);
    json_decref(settings);
}

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static void print_presets(void)
{
    size_t folder = strlen(MACHINE_PRESET_FOLDER);
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (starts_with(file->path, MACHINE_PRESET_FOLDER))
            printf("%.*s ", (int)strcspn(file->path + folder, "."), file->path + folder);
}

static void print_option_values(const struct option_spec *spec)
{
    const char *placeholder = option_placeholder(spec);
    if (strstr(placeholder, "PRESET"))
        print_presets();
    for (const char *at = spec->choices; at && *at; at++)
        putchar(*at == '|' ? ' ' : *at);
    if (spec->type == OPTION_PATH || strstr(placeholder, "FILE"))
        fputs("@file", stdout);
    else if (!spec->choices)
        fputs(!strcmp(spec->name, "set") ? "@setting" : "@any", stdout);
}

static void print_operand_values(const char *operand)
{
    operand += *operand == '[';
    if (starts_with(operand, "COMMAND"))
        print_commands();
    else if (starts_with(operand, "MODULE"))
        for (size_t i = 0; i < module_count(); i++)
            printf("%s ", module_at(i)->name);
    else if (starts_with(operand, "RUN") || starts_with(operand, "RESULTS"))
        fputs("@directory", stdout);
    else
        fputs(starts_with(operand, "SQL") ? "@any" : "@file", stdout);
}

static void print_option(const struct command *command, const char *dashes, const char *name,
                         const struct option_spec *spec)
{
    printf("    ['%s %s%s']='", command->name, dashes, name);
    print_option_values(spec);
    puts("'");
}

static void print_command(const struct command *command)
{
    printf("    ['%s options']='--help", command->name);
    OPTIONS_EACH(spec, command->options)
        printf(" --%s", spec->name);
    puts("'");
    OPTIONS_EACH(spec, command->options) {
        if (spec->type == OPTION_FLAG)
            continue;
        print_option(command, "--", spec->name, spec);
        if (spec->letter)
            print_option(command, "-", (char[]){spec->letter, 0}, spec);
    }
    int index = 0;
    for (const char *operand = command->operands; operand; operand = strchr(operand, ' ')) {
        operand += *operand == ' ';
        printf("    ['%s %d']='", command->name, index++);
        print_operand_values(operand);
        puts("'");
    }
}

static bool run(struct invocation *call, struct error *err)
{
    (void)call, (void)err;
    printf("# Bash completion for microflow %s, written by 'microflow completion'.\n_microflow_commands='",
           microflow_version);
    print_commands();
    fputs("'\n_microflow_settings='", stdout);
    print_settings();
    puts("'\ndeclare -gA _microflow_values=(");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    printf(")\n\n%s", embedded_find("runner/cli/completion.bash")->text);
    return true;
}

const struct command completion_command = {
    .name = "completion",
    .summary = "print the script that completes commands, options and settings in bash",
    .details = "An installation has it as share/bash-completion/completions/microflow.",
    .example = "source <(microflow completion)",
    .run = run,
};
