#include "sim/measure/outcome.h"
#include <stdarg.h>
#include <stdio.h>

void outcome_set(struct outcome *outcome, enum status status, const char *format, ...)
{
    if (outcome->status != STATUS_PENDING && !status_is_good(outcome->status))
        return;
    outcome->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->reason, sizeof outcome->reason, format, arguments);
    va_end(arguments);
}
