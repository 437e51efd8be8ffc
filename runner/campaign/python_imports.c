#include "runner/campaign/python_imports.h"
#include "common/alloc.h"
#include "common/file.h"
#include <stdlib.h>
#include <string.h>

enum { LIMIT_SCRIPT_BYTES = 16 << 20 };

static void add_module(json_t *paths, const char *folder, const char *name)
{
    char *path = xformat("%s/%s.py", folder, name);
    bool is_new = path_exists(path);
    for (size_t i = 0; is_new && i < json_array_size(paths); i++)
        is_new = strcmp(json_string_value(json_array_get(paths, i)), path) != 0;
    if (is_new)
        json_array_append_new(paths, json_string_nocheck(path));
    free(path);
}

static bool add_imports(json_t *paths, const char *folder, const char *script, struct error *err)
{
    static const char separators[] = " \t\r,.;()#\\";
    char *text = file_read(script, LIMIT_SCRIPT_BYTES, NULL, err);
    for (char *lines = text; lines;) {
        char *rest, *word = strtok_r(strsep(&lines, "\n"), separators, &rest);
        bool imports = word && (!strcmp(word, "import") || !strcmp(word, "from"));
        while (imports && (word = strtok_r(NULL, separators, &rest)))
            if (!strchr(word, '/'))
                add_module(paths, folder, word);
    }
    bool ok = text;
    free(text);
    return ok;
}

json_t *python_imports(const char *script, struct error *err)
{
    char *folder = path_directory(script);
    json_t *paths = json_array();
    bool ok = add_imports(paths, folder, script, err);
    for (size_t i = 0; ok && i < json_array_size(paths); i++)
        ok = add_imports(paths, folder, json_string_value(json_array_get(paths, i)), err);
    free(folder);
    if (ok)
        return paths;
    json_decref(paths);
    return NULL;
}
