#include "runner/campaign/place.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

/* Passes over white space, comments, commas and colons. */
static const char *skip_filler(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n,:\xef\xbb\xbf");
        const char *close = !strncmp(at, "/*", 2) ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (!strncmp(at, "//", 2))
            at += strcspn(at, "\n");
        else
            return at;
    }
}

/* To the start of what follows the key or value at `at`. */
static const char *skip_value(const char *at)
{
    int depth = 0;
    do {
        if (*at == '"')
            for (at++; *at && *at != '"'; at++)
                at += *at == '\\' && at[1];
        else if (strchr("[{]}", *at))
            depth += *at == '[' || *at == '{' ? 1 : -1;
        else
            at += strcspn(at + 1, " \t\r\n,/]}");
        at = skip_filler(at + (*at != 0));
    } while (depth > 0 && *at);
    return at;
}

static const char *find(const char *text, const struct place *place)
{
    if (!place)
        return skip_filler(text);
    const char *holder = find(text, place->parent), *key = place->key;
    if (*holder != (key ? '{' : '['))
        return holder;
    const char *at = skip_filler(holder + 1);
    for (size_t index = 0; *at && *at != '}' && *at != ']'; index++) {
        const char *value = key ? skip_value(at) : at;
        if (key ? !strncmp(at + 1, key, strlen(key)) && at[1 + strlen(key)] == '"' : index == place->index)
            return value;
        at = skip_value(value);
    }
    return holder;
}

size_t place_offset(const char *text, const struct place *place)
{
    return (size_t)(find(text, place) - text);
}

int place_line(const char *text, const struct place *place)
{
    int line = 1;
    for (const char *end = find(text, place); text < end; text++)
        line += *text == '\n';
    return line;
}

static char *describe(const struct place *place)
{
    if (!place)
        return xstrdup("");
    char *holder = describe(place->parent);
    char *name = place->key ? xformat("%s%s%s", holder, *holder ? "." : "", place->key)
                            : xformat("%s[%zu]", holder, place->index);
    free(holder);
    return name;
}

bool place_blame(const char *path, const char *text, const struct place *place, struct error *err)
{
    char *name = describe(place);
    error_prefix(err, "%s:%d%s%s", path, place_line(text, place), *name ? ": " : "", name);
    free(name);
    return false;
}
