#include "runner/record/words.h"
#include "common/alloc.h"
#include <stdlib.h>

char **record_words(const json_t *words)
{
    char **list = xcalloc(json_array_size(words) + 1, sizeof *list);
    for (size_t i = 0; i < json_array_size(words); i++)
        list[i] = xstrdup(json_string_value(json_array_get(words, i)));
    return list;
}

char **record_environment(const json_t *variables)
{
    char **list = xcalloc(json_object_size(variables) + 1, sizeof *list), **next = list;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)variables, name, value)
        *next++ = xformat("%s=%s", name, json_string_value(value));
    return list;
}

void record_free_words(char **words)
{
    for (char **word = words; *word; word++)
        free(*word);
    free(words);
}
