/* Kernels that each run into one limit of the machine. The arguments are the kernel's name and its size. A first pass
 * warms the caches and the predictors, and the second is the window. */
#include "../cases/case.h"

enum { LINE = 64, STEPS = 4000 };

static _Alignas(4096) char memory[1 << 26];

/* Returns to three places in turn. The stale entries of a return stack that has wrapped are then of other places. */
KERNEL uint64_t down(uint64_t depth);

KERNEL uint64_t down_third(uint64_t depth)
{
    return depth ? down(depth - 1) * 9 + 1 : 1;
}

KERNEL uint64_t down_second(uint64_t depth)
{
    return depth ? down_third(depth - 1) * 5 + 1 : 1;
}

KERNEL uint64_t down(uint64_t depth)
{
    return depth ? down_second(depth - 1) * 3 + 1 : 1;
}

KERNEL uint64_t returns(uint64_t depth)
{
    uint64_t sum = 0;
    for (uint64_t done = 0; done < STEPS; done += depth)
        sum += down(depth);
    return sum;
}

/* Follows a ring of `count` pointers that lie `bytes` apart, in an order that no prefetcher learns. */
KERNEL uint64_t ring(uint64_t count, uint64_t bytes)
{
    static void **at;
    for (uint64_t i = 0, place = 0; !at && i < count; i++) {
        uint64_t next = (i + 1) * (i + 2) / 2 % count;
        *(void **)(memory + place * bytes) = memory + (i + 1 < count ? next : 0) * bytes;
        place = next;
    }
    at = at ? at : (void **)memory;
    for (uint64_t i = 0; i < STEPS || i < count; i++)
        at = *at;
    return (uint64_t)((char *)at - memory);
}

/* These two take a power of two. */
KERNEL uint64_t capacity(uint64_t kib)
{
    return ring(kib * 1024 / LINE, LINE);
}

KERNEL uint64_t conflict(uint64_t lines)
{
    return ring(lines, 4096);
}

/* Independent misses, with this many additions between them. */
KERNEL uint64_t scatter(uint64_t gap)
{
    static uint64_t state = 1;
    uint64_t sum = 0, seed = state;
    for (uint64_t i = 0; i < STEPS / (1 + gap / 16); i++) {
        sum += (uint64_t)memory[(seed += 0x9e3779b97f4a7c15) * (i | 1) >> 38];
        for (uint64_t k = 0; k < gap; k += 8)
            __asm__ volatile(".rept 8\naddi t0, zero, 1\n.endr" ::: "t0");
    }
    state = seed;
    return sum;
}

/* One byte of each line, at this distance in lines, of memory that has not been touched. */
KERNEL uint64_t stream(uint64_t lines)
{
    static uint64_t start;
    uint64_t sum = 0;
    for (uint64_t i = 0; i < STEPS; i++)
        sum = (sum + (uint64_t)memory[start + i * lines * LINE + (sum & 1)]) * 2;
    start += STEPS * lines * LINE;
    return sum;
}

KERNEL uint64_t multiply(uint64_t factor)
{
    for (uint64_t i = 0; i < STEPS / 4; i++)
        __asm__ volatile(".rept 16\nmul t0, %0, %0\n.endr" ::"r"(factor) : "t0");
    return factor;
}

KERNEL uint64_t divide(uint64_t divisor)
{
    uint64_t value = 1;
    for (uint64_t i = 0; i < STEPS; i++)
        value = (value + 1000003) / divisor;
    return value;
}

/* A branch that repeats with this period, which a history predicts and a counter does not. */
KERNEL uint64_t pattern(uint64_t period)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < STEPS; i++)
        if (i & period / 2)
            __asm__ volatile("addi %0, %0, 1" : "+r"(sum));
    return sum;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(uint64_t size);
    } kernels[] = {{"returns", returns}, {"capacity", capacity}, {"conflict", conflict}, {"scatter", scatter},
                   {"stream", stream},   {"multiply", multiply}, {"divide", divide},     {"pattern", pattern}};
    for (size_t i = 0; argc == 3 && i < sizeof kernels / sizeof *kernels; i++) {
        if (strcmp(argv[1], kernels[i].name) != 0)
            continue;
        uint64_t size = strtoull(argv[2], NULL, 10);
        kernels[i].run(size);
        roi_begin();
        return finish(kernels[i].run(size));
    }
    return 1;
}
