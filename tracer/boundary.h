/* The structs of microtracer.h, between this library's sizes and those of a caller that may be older or newer. */
#ifndef TRACER_BOUNDARY_H
#define TRACER_BOUNDARY_H

#include "common/error.h"
#include "tracer/microtracer.h"

/* Their sizes in the first release, which are the least that any caller has. */
#define FIRST_OPTIONS_BYTES (offsetof(struct mt_options, context) + sizeof(void *))
#define FIRST_DOMAIN_BYTES (offsetof(struct mt_domain, text) + sizeof(const char *))
#define FIRST_TOTALS_BYTES (offsetof(struct mt_totals, bytes) + sizeof(uint64_t))
#define FIRST_ERROR_BYTES offsetof(struct mt_error, code)

struct trace_failure {
    enum mt_code code;
    struct error err;
};

/* Gives the code to a failure whose error has just been set. If errno is ENOMEM, it is MT_ERROR_MEMORY. False. */
bool trace_fail(struct trace_failure *failure, enum mt_code code);

/* Members that the caller lacks become zero. One that only the caller has must be zero. */
bool trace_take_struct(void *own, size_t own_bytes, const void *given, size_t given_bytes, const char *name,
                       struct trace_failure *failure);
/* Members that only the caller has become zero. `wanted` may be null. */
void trace_give_struct(void *wanted, size_t wanted_bytes, const void *own, size_t own_bytes);
void trace_give_error(struct mt_error *error, size_t error_bytes, const struct trace_failure *failure);

#endif
