/* The decoders behind common/input.h. They call each format's library directly, because libarchive drops its last
 * buffer of good bytes when a file is cut off, and does not check gzip's CRC. */
#ifndef COMMON_DECOMPRESS_H
#define COMMON_DECOMPRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DECOMPRESS_MAGIC_BYTES = 10 };

/* A step moves these past what it has read and written, also when it fails. */
struct decompress_buffers {
    uint8_t *in, *in_end, *out, *out_end;
};

enum decompress_result { DECOMPRESS_MORE, DECOMPRESS_STREAM_END, DECOMPRESS_DAMAGED };

/* One decoder reads one stream; a file may hold several. */
struct decompress_format {
    const char *name;
    bool (*recognise)(const uint8_t head[DECOMPRESS_MAGIC_BYTES]);
    void *(*create)(void);
    enum decompress_result (*step)(void *decoder, struct decompress_buffers *buffers, const char **why);
    void (*destroy)(void *decoder);
};

/* Null for data that is not compressed. */
const struct decompress_format *decompress_recognise(const uint8_t *head, size_t bytes);

#endif
