#include "sim/measure/outcome.h"
#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 0))) static void decide(struct outcome *outcome, enum status status,
                                                         const char *format, va_list arguments)
{
    outcome->status = status;
    vsnprintf(outcome->reason, sizeof outcome->reason, format, arguments);
}

void outcome_set(struct outcome *outcome, enum status status, const char *format, ...)
{
    if (outcome->status != STATUS_PENDING && !status_is_good(outcome->status))
        return;
    va_list arguments;
    va_start(arguments, format);
    decide(outcome, status, format, arguments);
    va_end(arguments);
}

void outcome_overrule(struct outcome *outcome, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(outcome, status, format, arguments);
    va_end(arguments);
}
