#include "runner/cli/print.h"
#include <stdarg.h>
#include <stdio.h>

const struct option_spec format_options[] = {
    {"format", .type = OPTION_CHOICE, .choices = "table|csv|json|markdown|latex", .fallback = "table",
     .placeholder = "FORMAT", .group = "Output", .help = "table, csv, json, markdown or latex", .role = OPTION_LOCAL},
    {0},
};

const struct option_spec top_options[] = {
    {"top", .type = OPTION_COUNT, .least = 1, .group = "Output", .help = "print only the first N rows",
     .role = OPTION_LOCAL},
    {0},
};

void cli_print_notes(const struct table *table)
{
    fflush(stdout);
    for (size_t i = 0; i < table->note_count; i++)
        fprintf(stderr, "note: %s\n", table->notes[i]);
}

bool cli_print_table(const struct invocation *call, struct table *table, struct error *err)
{
    enum table_format format;
    if (!table)
        return false;
    bool ok = table_format_parse(json_get_text(call->options, "format", "table"), &format, err);
    if (ok) {
        struct table shown = *table;
        size_t top = (size_t)json_get_integer(call->options, "top", INT64_MAX);
        shown.row_count = top < shown.row_count ? top : shown.row_count;
        table_write(&shown, format, stdout);
        cli_print_notes(table);
    }
    table_destroy(table);
    return ok;
}

void cli_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_FILE_STYLE);
    putchar('\n');
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("microflow: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
