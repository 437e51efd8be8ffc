#include "common/command_line.h"
#include "common/alloc.h"
#include "common/text.h"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append_option(const struct option_spec *spec, const char *key, const json_t *value, json_t *words)
{
    struct error err;
    json_array_append_new(words, json_sprintf("--%s", spec->name));
    if (spec->type == OPTION_FLAG)
        return;
    char *text = option_value_text(value, &err);
    assert(text);
    char *word = xformat("%s%s%s", key ? key : "", key ? "=" : "", text);
    json_array_append_new(words, json_string_nocheck(word));
    free(word);
    free(text);
}

void command_line_add_options(const struct option_spec *const *tables, const json_t *values, json_t *words)
{
    OPTIONS_EACH(spec, tables) {
        struct option_key key = option_key(spec);
        json_t *value = json_object_get(values, key.text), *item;
        const char *name;
        if (!value || json_is_false(value) || json_is_null(value) || !strcmp(key.text, "args"))
            continue;
        if (!json_is_array(value) && !json_is_object(value))
            append_option(spec, NULL, value, words);
        for (size_t i = 0; i < json_array_size(value); i++)
            append_option(spec, NULL, json_array_get(value, i), words);
        json_object_foreach(value, name, item)
            append_option(spec, name, item, words);
    }
    json_t *args = json_object_get(values, "args");
    if (json_array_size(args)) {
        json_array_append_new(words, json_string("--"));
        json_array_extend(words, args);
    }
}

/* The length of a character that must not reach a terminal, or 0. */
static size_t unprintable_bytes(const unsigned char *at, bool is_utf8)
{
    if (*at < ' ' || *at == 0x7f || (*at > 0x7f && !is_utf8))
        return *at != 0;
    if (at[0] == 0xc2 && at[1] < 0xa0) /* the C1 controls */
        return 2;
    /* U+2028 to U+202E and U+2066 to U+2069 end a line, or change the direction of what follows. */
    bool reorders = at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
                                      (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
    return reorders ? 3 : 0;
}

static void write_escaped(unsigned char byte, FILE *out)
{
    if (byte == '\t' || byte == '\n' || byte == '\r')
        fprintf(out, "\\%c", byte == '\t' ? 't' : byte == '\n' ? 'n' : 'r');
    else
        fprintf(out, "\\%03o", byte);
}

char *command_line_printable(const char *line)
{
    json_t *as_utf8 = json_string(line);
    bool is_utf8 = as_utf8 != NULL;
    json_decref(as_utf8);
    struct text_stream printable;
    FILE *out = text_open(&printable);
    for (const unsigned char *at = (const unsigned char *)line; *at;) {
        if (!unprintable_bytes(at, is_utf8)) {
            fputc(*at++, out);
            continue;
        }
        fputs("'$'", out);
        for (size_t bytes; (bytes = unprintable_bytes(at, is_utf8));)
            while (bytes--)
                write_escaped(*at++, out);
        fputs("''", out);
    }
    return text_close(&printable);
}

char *command_line_for_shell(const json_t *words)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
    struct text_stream line;
    FILE *out = text_open(&line);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *quote = *word && *word != '=' && !word[strspn(word, plain)] ? "" : "'";
        fprintf(out, "%s%s", i ? " " : "", quote);
        for (; *word; word++)
            if (*word == '\'')
                fputs("'\\''", out);
            else
                fputc(*word, out);
        fputs(quote, out);
    }
    char *quoted = text_close(&line), *printable = command_line_printable(quoted);
    free(quoted);
    return printable;
}
