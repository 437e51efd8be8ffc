/* Bytes that are being built or parsed. A number is stored as LEB128, and a difference is folded so that a small one of
 * either sign is a small number. */
#ifndef COMMON_BYTES_H
#define COMMON_BYTES_H

#include "common/alloc.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A zeroed struct is empty. */
struct bytes {
    uint8_t *data;
    size_t count, capacity;
};

/* After a failure, all that is read is 0. */
struct parser {
    const uint8_t *at, *end;
    bool failed;
};

static inline uint64_t fold(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unfold(uint64_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

/* Where the next bytes go, with room for `more` of them. */
static inline uint8_t *bytes_room(struct bytes *bytes, size_t more)
{
    if (!bytes->data || bytes->count + more > bytes->capacity) {
        bytes->capacity = bytes->count + bytes->count / 2 + more + 64;
        bytes->data = xrealloc(bytes->data, bytes->capacity);
    }
    return bytes->data + bytes->count;
}

static inline void bytes_put(struct bytes *bytes, const void *data, size_t count)
{
    uint8_t *room = bytes_room(bytes, count);
    bytes->count += count;
    if (count)
        memcpy(room, data, count);
}

static inline void bytes_put_number(struct bytes *bytes, uint64_t number)
{
    uint8_t *at = bytes_room(bytes, 10);
    for (; number >= 128; number >>= 7)
        *at++ = (uint8_t)(number | 128);
    *at++ = (uint8_t)number;
    bytes->count = (size_t)(at - bytes->data);
}

static inline void bytes_release(struct bytes *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(list[i].data);
        list[i] = (struct bytes){0};
    }
}

static inline struct parser parser_of(const struct bytes *bytes)
{
    return (struct parser){bytes->data, bytes->data + bytes->count, false};
}

static inline size_t parser_left(const struct parser *parser)
{
    return (size_t)(parser->end - parser->at);
}

static inline uint64_t parser_fail(struct parser *parser)
{
    parser->failed = true;
    parser->at = parser->end;
    return 0;
}

/* Whether everything was read, and was right. */
static inline bool parser_done(const struct parser *parser)
{
    return !parser->failed && parser->at == parser->end;
}

/* One above `most` is a failure. */
static inline uint64_t parser_number(struct parser *parser, uint64_t most)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && parser->at < parser->end; shift += 7) {
        uint8_t byte = *parser->at++;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return number <= most ? number : parser_fail(parser);
    }
    return parser_fail(parser);
}

/* Null if there are not so many. */
static inline const uint8_t *parser_take(struct parser *parser, size_t count)
{
    if (count > parser_left(parser)) {
        parser_fail(parser);
        return NULL;
    }
    parser->at += count;
    return parser->at - count;
}

#endif
