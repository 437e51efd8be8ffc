/* What the guest workloads share: window markers, a seeded generator, the size argument and the verdict. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The function keeps its own name and is really called, so that analyses can tell it from its callers. */
#define CALLED __attribute__((noipa))

CALLED static void roi_begin(void)
{
    __asm__ volatile("" ::: "memory");
}

CALLED static void roi_end(void)
{
    __asm__ volatile("" ::: "memory");
}

static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * bound >> 32);
}

static inline void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "check failed: %s\n", what);
    exit(1);
}

static inline void *allocate(size_t count, size_t bytes)
{
    void *block = calloc(count, bytes);
    require(block != NULL, "there is enough memory");
    return block;
}

/* The program's one optional argument. */
static inline uint32_t size_argument(int argc, char **argv, const char *meaning, uint32_t low, uint32_t usual,
                                     uint32_t high)
{
    if (argc < 2)
        return usual;
    char *end;
    unsigned long size = strtoul(argv[1], &end, 10);
    if (argc == 2 && !*end && size >= low && size <= high)
        return (uint32_t)size;
    fprintf(stderr, "usage: %s [%s, from %u to %u; default %u]\n", argv[0], meaning, low, high, usual);
    exit(2);
}

#endif
