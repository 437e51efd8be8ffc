/* Objects of one size that are recycled, so that a steady simulation allocates nothing. */
#ifndef SIM_MEMORY_POOL_H
#define SIM_MEMORY_POOL_H

#include <stddef.h>

/* Start with `{.object_bytes = ...}`. */
struct object_pool {
    size_t object_bytes;
    void **objects, **free_list; /* all that were ever made, and those not in use */
    size_t count, free_count, capacity, free_capacity;
};

void pool_grow(struct object_pool *pool);
void pool_free(struct object_pool *pool);

static inline void *pool_allocate(struct object_pool *pool)
{
    if (!pool->free_count)
        pool_grow(pool);
    return pool->free_list[--pool->free_count];
}

static inline void pool_release(struct object_pool *pool, void *object)
{
    pool->free_list[pool->free_count++] = object;
}

#endif
