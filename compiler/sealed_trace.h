/* What trace/description.json says of a complete trace. */
#ifndef COMPILER_SEALED_TRACE_H
#define COMPILER_SEALED_TRACE_H

#include "tracer/domain.h"

struct sealed_trace {
    uint64_t partitions;
    struct trace_domains *domains;
    json_t *description; /* for the manifest */
    char *program;       /* the path of the traced program, or null */
};

/* Verifies the description, and the files that it lists. The caller releases the trace, also after a failure. */
bool sealed_trace_read(struct sealed_trace *trace, const char *run_directory, struct error *err);
void sealed_trace_release(struct sealed_trace *trace);

#endif
