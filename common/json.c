#include "common/json.h"
#include "common/alloc.h"
#include "common/file.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The index of the last byte of the string that opens at `at`. */
static size_t skip_string(const char *text, size_t bytes, size_t at)
{
    for (at++; at < bytes && text[at] != '"'; at++)
        at += text[at] == '\\';
    return at;
}

/* Blanks the comment that opens at `at`, keeping its line breaks. False if there is none, or it never closes. */
static bool blank_comment(char *text, size_t bytes, size_t at)
{
    if (text[at] != '/' || at + 1 >= bytes || (text[at + 1] != '/' && text[at + 1] != '*'))
        return false;
    bool line = text[at + 1] == '/';
    const char *close = memmem(text + at + 2, bytes - at - 2, line ? "\n" : "*/", line ? 1 : 2);
    if (!close && !line)
        return false;
    size_t end = close ? (size_t)(close - text) + (line ? 0 : 2) : bytes;
    for (; at < end; at++)
        text[at] = text[at] == '\n' ? '\n' : ' ';
    return true;
}

/* Turns the text into strict JSON with every line and column where it was. */
static bool make_strict(char *text, size_t bytes, const char *name, struct error *err)
{
    size_t comma = bytes;
    int depth = 0, line = 1;
    for (size_t at = 0; at < bytes; at++) {
        line += text[at] == '\n';
        if (blank_comment(text, bytes, at) || isspace((unsigned char)text[at]))
            continue;
        bool closes = text[at] == ']' || text[at] == '}';
        if (closes && comma < bytes)
            text[comma] = ' ';
        depth += (text[at] == '[' || text[at] == '{') - closes;
        if (depth > JSON_LIMIT_DEPTH)
            return error_set(err, "%s:%d: nested deeper than the limit of %d levels", name, line, JSON_LIMIT_DEPTH);
        comma = text[at] == ',' ? at : bytes;
        if (text[at] == '"')
            at = skip_string(text, bytes, at);
    }
    return true;
}

json_t *json_parse_text(const char *text, size_t bytes, const char *name, struct error *err)
{
    if (bytes >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        error_format(err, ERROR_INPUT, 0, "%s is UTF-16; save it as UTF-8", name);
        return NULL;
    }
    if (bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3, bytes -= 3;
    char *strict = memcpy(xmalloc(bytes), text, bytes);
    json_t *value = NULL;
    json_error_t problem;
    if (make_strict(strict, bytes, name, err)) {
        value = json_loadb(strict, bytes, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
        if (!value)
            error_format(err, ERROR_INPUT, 0, "%s:%d:%d: %s", name, problem.line, problem.column, problem.text);
    }
    free(strict);
    return value;
}

json_t *json_read_file(const char *path, struct error *err)
{
    size_t bytes;
    char *text = file_read(path, JSON_LIMIT_BYTES, &bytes, err);
    json_t *value = text ? json_parse_text(text, bytes, path, err) : NULL;
    free(text);
    return value;
}

bool json_write_file(const char *path, const json_t *value, struct error *err)
{
    char *text = json_dumps(value, JSON_FILE_STYLE);
    if (!text)
        alloc_fail();
    size_t bytes = strlen(text);
    text[bytes] = '\n';
    bool done = file_write(path, text, bytes + 1, err);
    free(text);
    return done;
}

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static size_t character_bytes(const unsigned char *text)
{
    size_t bytes = text[0] < 0x80 ? 1 : text[0] < 0xc2 ? 0 : text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    unsigned code = text[0] & (0xffU >> (bytes + 1));
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    if (bytes == 3 && (code < 0x800 || (code >= 0xd800 && code < 0xe000)))
        return 0;
    return bytes == 4 && (text[0] > 0xf4 || code < 0x10000 || code > 0x10ffff) ? 0 : bytes;
}

json_t *json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    char *clean = xmalloc(3 * strlen(text) + 1), *end = clean;
    while (*text) {
        size_t bytes = character_bytes((const unsigned char *)text);
        end = bytes ? mempcpy(end, text, bytes) : stpcpy(end, "\xef\xbf\xbd");
        text += bytes ? bytes : 1;
    }
    value = json_stringn(clean, (size_t)(end - clean));
    free(clean);
    return value;
}

const char *json_get_text(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : fallback;
}

int64_t json_get_integer(const json_t *object, const char *key, int64_t fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}
