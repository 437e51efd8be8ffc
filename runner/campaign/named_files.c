#include "runner/campaign/named_files.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/file_copy.h"
#include <stdlib.h>
#include <string.h>

static bool is_file(const char *name, const char *directory)
{
    char *path = path_join(directory, name);
    bool found = path_is_readable_file(path);
    free(path);
    return found;
}

const char *named_file_in(const char *word, const char *directory)
{
    const char *equals = strchr(word, '=');
    return is_file(word, directory) ? word : equals && is_file(equals + 1, directory) ? equals + 1 : NULL;
}

json_t *named_files_localise(json_t *words, const char *directory, bool absolute_too)
{
    json_t *files = json_object();
    for (size_t i = 1; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i)), *name = named_file_in(word, directory);
        if (!name || (*name == '/' && !absolute_too))
            continue;
        char *local = path_stays_below(name) ? xstrdup(name) : xformat("argument-%zu/%s", i, basename(name));
        char *path = path_join(directory, name);
        json_object_set_new(files, local, json_string_nocheck(path));
        json_array_set_new(words, i, json_sprintf("%.*s%s", (int)(name - word), word, local));
        free(path);
        free(local);
    }
    return files;
}

bool named_files_copy(const json_t *files, const char *into, struct error *err)
{
    bool ok = true;
    const char *name;
    json_t *path;
    json_object_foreach((json_t *)files, name, path) {
        char *copy = path_join(into, name);
        ok = ok && (path_exists(copy) || file_copy(json_string_value(path), copy, err));
        free(copy);
    }
    return ok;
}
