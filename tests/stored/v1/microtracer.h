/* libmicrotracer: records a simulator's events, with their causes, as trace partitions. */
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

struct mt_error {
    char text[1024];
};

enum mt_queue { MT_BLOCKING, MT_LOSSY };

struct mt_domain {
    const char *path; /* names the domain in messages */
    const char *text; /* its JSON; when null, it is read from `path` */
};

/* Zero is the default for every member after `domain_count`. */
struct mt_options {
    size_t size; /* sizeof(struct mt_options), so that later versions can add members */
    const char *directory;
    const struct mt_domain *domains;
    size_t domain_count;
    uint64_t partition_events;
    enum mt_queue queue;
    size_t queue_bytes;
    bool single_producer; /* only one thread emits, so no lock is needed */
    /* Called on the writer thread once partition `index` is sealed. While it blocks, nothing is written. */
    void (*sealed)(void *context, uint64_t index);
    void *context;
};

struct mt_totals {
    uint64_t events, dropped, partitions, bytes;
};

struct mt_tracer *mt_open(const struct mt_options *options, struct mt_error *error);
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
/* Seals the trace and frees the tracer. `totals` may be null. */
bool mt_close(struct mt_tracer *tracer, struct mt_totals *totals, struct mt_error *error);

#ifdef __cplusplus
}
#endif

#endif
