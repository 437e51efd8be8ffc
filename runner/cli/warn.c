#include "runner/cli/command.h"
#include <stdarg.h>

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("microflow: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
