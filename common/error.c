#include "common/error.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct error *err, const char *text)
{
    strncat(err->text, ": ", sizeof err->text - strlen(err->text) - 1);
    size_t used = strlen(err->text), length = strnlen(text, sizeof err->text - used - 1);
    memcpy(err->text + used, text, length);
    err->text[used + length] = '\0';
}

void error_format(struct error *err, enum error_kind kind, int number, const char *format, ...)
{
    struct error made = {.kind = kind}; /* an argument may be err's own text */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    if (number)
        append(&made, strerror(number));
    *err = made;
}

void error_prefix(struct error *err, const char *format, ...)
{
    struct error made = {.kind = err->kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    append(&made, err->text);
    *err = made;
}
