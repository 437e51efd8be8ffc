#include "common/checked_json.h"
#include "common/alloc.h"
#include "common/checksum.h"
#include "common/file.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEY "checksum"
#define HOST_KEY "host"
#define ALGORITHM "xxh3-"
#define MEMBER_FORMAT "\"" KEY "\":\"" ALGORITHM "%016" PRIx64 "\""

enum { DIGITS = 16, MEMBER_BYTES = sizeof("\"" KEY "\":\"" ALGORITHM "\"") - 1 + DIGITS, SLACK_BYTES = 8 };

/* A text without the white space between its tokens. */
struct tokens {
    char *text;
    size_t bytes;
    size_t member; /* where the checksum's member starts, if there is one */
    bool closed;   /* every object that opens also closes */
};

static struct tokens read_tokens(const char *text, size_t bytes)
{
    char *start = xmalloc(bytes + 1), *end = start;
    bool quoted = false, escaped = false;
    int depth = 0;
    for (const char *at = text; at < text + bytes; at++) {
        if (quoted || (*at != ' ' && *at != '\n' && *at != '\r' && *at != '\t'))
            *end++ = *at;
        depth += quoted ? 0 : (*at == '{') - (*at == '}');
        quoted ^= *at == '"' && !escaped;
        escaped = *at == '\\' && !escaped;
    }
    *end = '\0';
    struct tokens tokens = {start, (size_t)(end - start), 0, end > start && !depth};
    while (end > start && end[-1] == '}')
        end--;
    tokens.member = end - start > MEMBER_BYTES ? (size_t)(end - start) - MEMBER_BYTES : 0;
    return tokens;
}

static uint64_t checksum_of(const struct tokens *tokens)
{
    return checksum_bytes(tokens->text, tokens->member, 0);
}

/* A copy in which the checksum's place is the last of all. */
static json_t *with_blank_checksum(const json_t *object)
{
    json_t *copy = json_copy((json_t *)object), *host = json_object_get(object, HOST_KEY);
    json_t *holder = json_is_object(host) ? json_copy(host) : copy;
    json_object_del(holder, KEY);
    json_object_set_new(holder, KEY, json_sprintf(ALGORITHM "%0*d", DIGITS, 0));
    if (holder != copy) {
        json_object_del(copy, HOST_KEY);
        json_object_set_new(copy, HOST_KEY, holder);
    }
    return copy;
}

char *checked_json_format(const json_t *object)
{
    json_t *copy = with_blank_checksum(object);
    char *dumped = json_dumps(copy, JSON_FILE_STYLE), digits[DIGITS + 1];
    if (!dumped)
        alloc_fail();
    char *text = xformat("%s\n", dumped);
    struct tokens tokens = read_tokens(text, strlen(text));
    snprintf(digits, sizeof digits, "%016" PRIx64, checksum_of(&tokens));
    memcpy(strrchr(text, '"') - DIGITS, digits, DIGITS);
    free(tokens.text);
    free(dumped);
    json_decref(copy);
    return text;
}

bool checked_json_write(const char *path, const json_t *object, struct error *err)
{
    char *text = checked_json_format(object);
    bool done = file_write(path, text, strlen(text), err);
    free(text);
    return done;
}

/* The key and the algorithm's name each announce a checksum, so that damage to one cannot pass for an older file. */
static bool is_sound(const char *text, size_t bytes)
{
    struct tokens tokens = read_tokens(text, bytes);
    const char *near_end = tokens.text + (tokens.member > SLACK_BYTES ? tokens.member - SLACK_BYTES : 0);
    char wanted[MEMBER_BYTES + 1];
    snprintf(wanted, sizeof wanted, MEMBER_FORMAT, checksum_of(&tokens));
    bool announced = strstr(near_end, "\"" KEY "\"") || strstr(near_end, "\"" ALGORITHM);
    bool sound = tokens.closed && strlen(tokens.text) == tokens.bytes &&
                 (!announced || !strncmp(tokens.text + tokens.member, wanted, MEMBER_BYTES));
    free(tokens.text);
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

json_t *checked_json_stated(const char *text)
{
    const size_t bytes = strlen(ALGORITHM) + DIGITS;
    const char *end = strrchr(text, '"'), *start = end && (size_t)(end - text) > bytes ? end - bytes : NULL;
    return start && !strncmp(start, ALGORITHM, strlen(ALGORITHM)) ? json_stringn_nocheck(start, bytes) : json_null();
}

json_t *checked_json_read(const char *path, struct error *err)
{
    char *text = checked_json_read_text(path, err);
    json_t *object = text ? json_parse_text(text, strlen(text), path, err) : NULL;
    if (text && !object)
        err->kind = ERROR_DAMAGED;
    json_object_del(object, KEY);
    json_object_del(json_object_get(object, HOST_KEY), KEY);
    free(text);
    return object;
}
