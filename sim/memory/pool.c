#include "sim/memory/pool.h"
#include "common/alloc.h"
#include <stdlib.h>

void pool_grow(struct object_pool *pool)
{
    ARRAY_RESERVE(pool->objects, pool->capacity, pool->count + 1);
    ARRAY_RESERVE(pool->free_list, pool->free_capacity, pool->count + 1);
    pool->objects[pool->count] = xcalloc(1, pool->object_bytes);
    pool_release(pool, pool->objects[pool->count++]);
}

void pool_free(struct object_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->objects[i]);
    free(pool->objects);
    free(pool->free_list);
}
