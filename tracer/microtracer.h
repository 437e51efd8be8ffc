/* libmicrotracer: records a simulator's events, with their causes, as trace partitions.
 *
 * Later versions add members at the ends of these structs. The library is told the size of each, so a program runs
 * unchanged on a later library, and on an earlier one as long as it leaves the newer members zero. */
#ifndef MICROTRACER_H
#define MICROTRACER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An argument with no value, and the result of an event that belongs to no flow. */
#define MT_NULL UINT64_MAX

struct mt_tracer;

/* Later versions may add codes. */
enum mt_code {
    MT_OK = 0,
    MT_ERROR_ARGUMENT = 1, /* bad options, an event's number, or a key or value for mt_describe */
    MT_ERROR_VERSION = 2,  /* a member is set that this library does not have */
    MT_ERROR_DOMAIN = 3,   /* a domain cannot be read, or is not valid */
    MT_ERROR_RULE = 4,     /* an event broke a rule of its domain */
    MT_ERROR_IO = 5,       /* the trace cannot be written */
    MT_ERROR_MEMORY = 6    /* the host has no memory, or no thread, to spare */
};

/* Filled in when a call fails. */
struct mt_error {
    char text[1024];
    enum mt_code code;
};

/* With MT_DIRECT there is no writer thread: whoever emits also writes. */
enum mt_queue { MT_BLOCKING, MT_LOSSY, MT_DIRECT };

struct mt_domain {
    const char *path; /* names the domain in messages */
    const char *text; /* its JSON; when null, it is read from `path` */
};

/* Zero is the default for every member after `domain_count`. */
struct mt_options {
    size_t size; /* sizeof(struct mt_options) */
    const char *directory;
    const struct mt_domain *domains;
    size_t domain_count;
    uint64_t partition_events;
    enum mt_queue queue;
    size_t queue_bytes;
    bool single_producer; /* only one thread emits, so no lock is needed */
    /* Called on the thread that writes, once partition `index` is sealed. While it blocks, nothing is written. */
    void (*sealed)(void *context, uint64_t index);
    void *context;
};

struct mt_totals {
    uint64_t events, dropped, partitions, bytes;
};

/* What mt_open and mt_close call. A binding for another language passes the sizes of its own structs. */
struct mt_tracer *mt_open_sized(const struct mt_options *options, size_t domain_size, struct mt_error *error,
                                size_t error_size);
bool mt_close_sized(struct mt_tracer *tracer, struct mt_totals *totals, size_t totals_size, struct mt_error *error,
                    size_t error_size);

/* Null after a failure. `error` may be null. */
static inline struct mt_tracer *mt_open(const struct mt_options *options, struct mt_error *error)
{
    return mt_open_sized(options, sizeof(struct mt_domain), error, sizeof(struct mt_error));
}

/* The number of the event, or -1 if no open domain has it. */
int mt_event(const struct mt_tracer *tracer, const char *name);
/* The identifier with serial 0 of a kind of flow or resource, or MT_NULL if no open domain has it. */
uint64_t mt_kind(const struct mt_tracer *tracer, const char *name);
/* `arguments` follow the event's parameters, handles included. Returns the event's flow. Event -1 is ignored. */
uint64_t mt_emit(struct mt_tracer *tracer, int event, uint64_t cycle, const uint64_t *arguments);
/* True once a rule was broken or a write failed; mt_close says which. */
bool mt_failed(const struct mt_tracer *tracer);
/* Stores a JSON value in the trace's description. */
void mt_describe(struct mt_tracer *tracer, const char *key, const char *json);
/* Stores a copy of the traced program's ELF file, from which the run gets functions, loops and lines. */
void mt_store_program(struct mt_tracer *tracer, const void *elf, size_t bytes);

/* Seals the trace and frees the tracer. `totals` and `error` may be null. */
static inline bool mt_close(struct mt_tracer *tracer, struct mt_totals *totals, struct mt_error *error)
{
    return mt_close_sized(tracer, totals, sizeof(struct mt_totals), error, sizeof(struct mt_error));
}

#ifdef __cplusplus
}
#endif

#endif
