#include "common/checked_json.h"
#include "common/alloc.h"
#include "common/checksum.h"
#include "common/file.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KEY "checksum"
#define ALGORITHM "xxh3-"
#define MEMBER_HEAD ",\"" KEY "\":"

/* The end of a file without its white space: ,"checksum":"xxh3-0123456789abcdef"} */
enum {
    HEAD_BYTES = sizeof MEMBER_HEAD - 1,
    TAIL_BYTES = HEAD_BYTES + sizeof("\"" ALGORITHM "0123456789abcdef\"}") - 1
};

/* `*depth` becomes the number of objects that are left open. */
static char *without_spaces(const char *text, size_t *bytes, int *depth)
{
    char *tokens = xmalloc(*bytes + 1), *end = tokens;
    bool quoted = false, escaped = false;
    for (const char *at = text; at < text + *bytes; at++) {
        if (quoted || (*at != ' ' && *at != '\n' && *at != '\r' && *at != '\t'))
            *end++ = *at;
        *depth += quoted ? 0 : (*at == '{') - (*at == '}');
        quoted ^= *at == '"' && !escaped;
        escaped = *at == '\\' && !escaped;
    }
    *end = '\0';
    *bytes = (size_t)(end - tokens);
    return tokens;
}

bool checked_json_write(const char *path, const json_t *object, struct error *err)
{
    char *text = json_dumps(object, JSON_FILE_STYLE);
    if (!text)
        alloc_fail();
    size_t open_bytes = strlen(text) - strlen("\n}"), bytes = open_bytes;
    int depth = 0;
    char *tokens = without_spaces(text, &bytes, &depth);
    char *whole = xformat("%.*s,\n  \"" KEY "\": \"" ALGORITHM "%016" PRIx64 "\"\n}\n", (int)open_bytes, text,
                          checksum_bytes(tokens, bytes, 0));
    bool done = file_write(path, whole, strlen(whole), err);
    free(whole);
    free(tokens);
    free(text);
    return done;
}

/* The key and the algorithm's name each announce a checksum, so that damage to one cannot pass for an older file. */
static bool is_sound(const char *text, size_t bytes)
{
    int depth = 0;
    char *tokens = without_spaces(text, &bytes, &depth);
    const char *tail = bytes > TAIL_BYTES ? tokens + bytes - TAIL_BYTES : tokens;
    const char *near_end = tail - tokens > HEAD_BYTES ? tail - HEAD_BYTES : tokens;
    char *wanted =
        xformat(MEMBER_HEAD "\"" ALGORITHM "%016" PRIx64 "\"}", checksum_bytes(tokens, (size_t)(tail - tokens), 0));
    bool announced = strstr(near_end, "\"" KEY "\"") || strstr(near_end, "\"" ALGORITHM);
    bool sound = bytes && !depth && strlen(tokens) == bytes && (!announced || !strcmp(tail, wanted));
    free(wanted);
    free(tokens);
    return sound;
}

char *checked_json_read_text(const char *path, struct error *err)
{
    size_t bytes;
    char *text = file_read(path, JSON_LIMIT_BYTES, &bytes, err);
    if (!text)
        err->kind = ERROR_DAMAGED;
    if (!text || is_sound(text, bytes))
        return text;
    error_format(err, ERROR_DAMAGED, 0, "%s is damaged: it is cut short, or fails its checksum", path);
    free(text);
    return NULL;
}

json_t *checked_json_read(const char *path, struct error *err)
{
    char *text = checked_json_read_text(path, err);
    json_t *object = text ? json_parse_text(text, strlen(text), path, err) : NULL;
    if (text && !object)
        err->kind = ERROR_DAMAGED;
    json_object_del(object, KEY);
    free(text);
    return object;
}
