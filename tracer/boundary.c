#include "tracer/boundary.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

bool trace_fail(struct trace_failure *failure, enum mt_code code)
{
    failure->code = errno == ENOMEM ? MT_ERROR_MEMORY : code;
    return false;
}

bool trace_take_struct(void *own, size_t own_bytes, const void *given, size_t given_bytes, const char *name,
                       struct trace_failure *failure)
{
    trace_give_struct(own, own_bytes, given, given_bytes);
    for (size_t at = own_bytes; at < given_bytes; at++) {
        if (((const char *)given)[at]) {
            failure->code = MT_ERROR_VERSION;
            return error_set(&failure->err, "struct %s sets a member, at byte %zu, that needs a later libmicrotracer",
                             name, at);
        }
    }
    return true;
}

void trace_give_struct(void *wanted, size_t wanted_bytes, const void *own, size_t own_bytes)
{
    if (wanted)
        memcpy(memset(wanted, 0, wanted_bytes), own, wanted_bytes < own_bytes ? wanted_bytes : own_bytes);
}

void trace_give_error(struct mt_error *error, size_t error_bytes, const struct trace_failure *failure)
{
    struct mt_error own = {.code = failure->code};
    snprintf(own.text, sizeof own.text, "%s", failure->err.text);
    trace_give_struct(error, error_bytes, &own, sizeof own);
}

/* Programs that were compiled against the first release call these symbols, and pass no sizes. */
struct mt_tracer *first_open(const struct mt_options *options, struct mt_error *error) __asm__("mt_open");
bool first_close(struct mt_tracer *tracer, struct mt_totals *totals, struct mt_error *error) __asm__("mt_close");

struct mt_tracer *first_open(const struct mt_options *options, struct mt_error *error)
{
    return mt_open_sized(options, FIRST_DOMAIN_BYTES, error, FIRST_ERROR_BYTES);
}

bool first_close(struct mt_tracer *tracer, struct mt_totals *totals, struct mt_error *error)
{
    return mt_close_sized(tracer, totals, FIRST_TOTALS_BYTES, error, FIRST_ERROR_BYTES);
}
