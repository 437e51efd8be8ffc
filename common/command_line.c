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

char *command_line_for_shell(const json_t *words)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
    struct text_stream line;
    FILE *out = text_open(&line);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
        fprintf(out, "%s%s", i ? " " : "", quote);
        for (; *word; word++)
            if (*word == '\'')
                fputs("'\\''", out);
            else
                fputc(*word, out);
        fputs(quote, out);
    }
    return text_close(&line);
}
