/* Streaming input from a file or pipe that is raw or compressed with gzip, xz, bzip2 or zstd, recognised by content.
 *
 * A file that is cut off or damaged gives all the bytes that could be decoded, and only then an error. An empty file
 * and a tar or zip archive are refused at once. Every error names the file. */
#ifndef COMMON_INPUT_H
#define COMMON_INPUT_H

#include "common/error.h"
#include <stddef.h>
#include <stdint.h>

enum { INPUT_PEEK_BYTES = 1 << 18, INPUT_LINE_BYTES = 1 << 16 };

struct input;

struct input *input_open(const char *path, struct error *err);
void input_close(struct input *input);
/* After a read has come up short: true at a clean end, else what is wrong. Before that, true. */
bool input_status(const struct input *input, struct error *err);

/* The next bytes, not consumed, valid until the next call. `*available` is at least `wanted` (which is at most
 * INPUT_PEEK_BYTES) unless the data ends first. */
const uint8_t *input_peek(struct input *input, size_t wanted, size_t *available);
/* Passes over bytes that input_peek has shown. */
void input_consume(struct input *input, size_t bytes);
/* Copies `bytes`, or fewer if the data ends first. */
size_t input_read(struct input *input, void *buffer, size_t bytes);

/* The next line without its LF or CRLF, or null at the end. The caller may change it, until the next call. A leading
 * byte-order mark is dropped, and so is a line that damage cuts short. A line above INPUT_LINE_BYTES is an error. */
char *input_line(struct input *input, size_t *length);
/* Of the last line given, from 1. */
uint64_t input_line_number(const struct input *input);

#endif
