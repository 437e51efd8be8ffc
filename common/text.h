/* Building text in memory. As in alloc.h, nothing here can return failure. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stdio.h>

/* It must stay where it is from text_open to text_close. */
struct text_stream {
    FILE *out;
    char *data;
    size_t bytes;
};

FILE *text_open(struct text_stream *text);
/* What was written, with a NUL after its `text->bytes`. The caller frees it. */
char *text_close(struct text_stream *text);

/* Lengthens an allocated string. An argument may be the string itself. */
void text_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
