#include "common/text.h"

#include "common/alloc.h"
#include <stdarg.h>
#include <stdlib.h>

FILE *text_open(struct text_stream *text)
{
    text->out = open_memstream(&text->data, &text->bytes);
    if (!text->out)
        alloc_fail();
    return text->out;
}

char *text_close(struct text_stream *text)
{
    if (ferror(text->out) || fclose(text->out))
        alloc_fail();
    return text->data;
}

void text_append(char **text, const char *format, ...)
{
    char *tail;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&tail, format, arguments) < 0)
        alloc_fail();
    va_end(arguments);
    char *longer = xformat("%s%s", *text, tail);
    free(tail);
    free(*text);
    *text = longer;
}
