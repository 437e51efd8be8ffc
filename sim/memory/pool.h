/* Objects of one size that are recycled, so that a steady simulation allocates nothing. */
#ifndef SIM_MEMORY_POOL_H
#define SIM_MEMORY_POOL_H

#include <stddef.h>

/* Start with `{.object_bytes = ...}`. */
struct object_pool {
    size_t object_bytes;
    void **objects, **spares; /* all that were ever made, and those not in use */
    size_t count, spare_count, capacity, spare_capacity;
};

void pool_grow(struct object_pool *pool);
void pool_free(struct object_pool *pool);

static inline void *pool_take(struct object_pool *pool)
{
    if (!pool->spare_count)
        pool_grow(pool);
    return pool->spares[--pool->spare_count];
}

static inline void pool_give(struct object_pool *pool, void *object)
{
    pool->spares[pool->spare_count++] = object;
}

#endif
