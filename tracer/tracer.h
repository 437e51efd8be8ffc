/* The tracer's state, shared by its life cycle (tracer.c) and the rules (emit.c). */
#ifndef TRACER_TRACER_H
#define TRACER_TRACER_H

#include "tracer/queue.h"
#include "tracer/registry.h"

/* The words of a flow's record, of a resource's, and of one tenant of a resource. */
enum { FLOW_ID, FLOW_HANDLES, FLOW_KEPT };
enum { RESOURCE_ID, RESOURCE_FIRST, RESOURCE_LAST, RESOURCE_WORDS };
enum { TENANT_FLOW, TENANT_START, TENANT_NEXT, TENANT_WORDS };

struct mt_tracer {
    struct trace_queue queue;
    struct trace_domains *domains;
    struct trace_registry registries[TRACE_MAX_KINDS];
    struct trace_pool tenants;
    bool locking;
    atomic_bool failed;
    pthread_mutex_t lock; /* covers all but `failed` and the writer's side of the queue */
    char *directory;
    json_t *description;
    json_t *program; /* its digest, once mt_store_program has stored it */
    struct trace_failure failure;
};

/* Writes the tenancies of the resources that are still held, with no end. */
void trace_release_all(struct mt_tracer *tracer);

#endif
