/* Kernels whose data misses have a known cause, for the caches of tests/e2e/misses.py: 8, 32 and 128 KiB. The first
 * argument names one. Each runs twice before its window, and four times in it. */
#include "../cases/case.h"

#define LINE _Alignas(64)
#define COUNT(array) (long)(sizeof(array) / sizeof *(array))

struct node {
    LINE struct node *next;
    long key;
    struct node *other;
};

struct order {
    char customer[72];
    long amount;
    char address[112];
};

struct padded_node {
    LINE struct node *next;
    LINE char note[128];
};

LINE struct order orders[1024];
LINE long fresh[8192], large[1 << 17], aligned[200][64], skewed[256][24], tally[64];
LINE char buffer[16 << 10], flags[1 << 20];
LINE int indices[6 * 512];
struct node ring[96], long_ring[1024], graph[4096];
struct padded_node records[384];
struct order *heap_orders;
uint64_t seed = 88172645463325252;

KERNEL long sum_field(void)
{
    long sum = 0;
    for (long i = 0; i < COUNT(orders); i++)
        sum += orders[i].amount;
    return sum;
}

KERNEL long sum_array(const long *array, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i += 4)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): some callers need untouched memory */
        sum += array[i] + array[i + 1] + array[i + 2] + array[i + 3];
    return sum;
}

KERNEL long sum_aligned_columns(void)
{
    long sum = 0;
    for (long column = 0; column < 8; column++)
        for (long row = 0; row < COUNT(aligned); row++)
            sum += aligned[row][column];
    return sum;
}

KERNEL long sum_skewed_columns(void)
{
    long sum = 0;
    for (long column = 0; column < COUNT(skewed[0]); column++)
        for (long row = 0; row < COUNT(skewed); row++)
            sum += skewed[row][column];
    return sum;
}

KERNEL long follow(struct node *at, long steps)
{
    long sum = 0;
    for (; steps; steps--, at = at->next)
        sum += at->key;
    return sum;
}

KERNEL long clear_buffer(void)
{
    memset(buffer, 0, sizeof buffer + (seed == 0));
    return buffer[1];
}

KERNEL long descend(void)
{
    static struct node *at = graph;
    long key = (long)(next_random(&seed) >> 1);
    for (int i = 0; i < 400; i++) {
        if (at->key < key) {
            at = at->next;
            __asm__ volatile("");
        } else {
            at = at->other;
        }
        key = (long)(next_random(&seed) >> 1);
    }
    return key;
}

KERNEL long gather(void)
{
    long sum = 0;
    uint64_t state = seed;
    for (int i = 0; i < 1024; i++)
        sum += large[(state = state * 6364136223846793005 + 1) >> 47];
    seed = state;
    return sum;
}

KERNEL long gather_by_index(void)
{
    static const int *next = indices;
    long sum = 0;
    for (long i = 0; i < 512; i++)
        sum += large[*next++];
    return sum;
}

KERNEL long gather_slowly(void)
{
    long sum = 0;
    uint64_t state = seed;
    for (int i = 0; i < 60; i++) {
        sum += large[(state = state * 6364136223846793005 + 1) >> 47];
        __asm__ volatile(".rept 600\n nop\n.endr");
    }
    seed = state;
    return sum;
}

KERNEL void set_flag(uint64_t hash)
{
    flags[hash >> 44] = 1;
}

KERNEL void fill_tally(long value)
{
#pragma GCC unroll 32
    for (int i = 0; i < 32; i++)
        tally[i] = value + i;
}

KERNEL void make_orders(void)
{
    heap_orders = aligned_alloc(64, sizeof orders);
    memset(heap_orders, 1, sizeof orders);
}

KERNEL long sum_heap_field(void)
{
    long sum = 0;
    for (long i = 0; i < COUNT(orders); i++)
        sum += heap_orders[i].amount;
    return sum;
}

/* The two blocks have one address, one after the other. */
KERNEL long first_tenant(void)
{
    long *block = malloc(256), sum = sum_array(block, 32);
    free(block);
    return sum;
}

KERNEL long second_tenant(void)
{
    long *block = malloc(256), sum = sum_array(block, 8);
    free(block);
    return sum;
}

static void link_ring(void *array, long count, size_t bytes)
{
    for (long i = 0; i < count; i++)
        ((struct node *)((char *)array + i * bytes))->next = (void *)((char *)array + (i * 25 + 37) % count * bytes);
}

static void link_graph(void)
{
    for (long i = 0; i < COUNT(graph); i++)
        graph[i] = (struct node){&graph[(i * 25 + 37) % COUNT(graph)], (long)(next_random(&seed) >> 1),
                                 &graph[(i * 1237 + 401) % COUNT(graph)]};
}

KERNEL long stream(void)
{
    return sum_array(large, 20480);
}

KERNEL long fill_large(void)
{
    for (long i = 0; i < 20480; i += 2)
        large[i] = large[i + 1] = i;
    return 0;
}

KERNEL long new_memory(void)
{
    static int round;
    return sum_array(fresh + round++ * 1024, 1024);
}

KERNEL long short_ring_and_buffer(void)
{
    return clear_buffer() + follow(ring, COUNT(ring));
}

KERNEL long long_ring_and_buffer(void)
{
    return clear_buffer() + follow(long_ring, COUNT(long_ring));
}

KERNEL long follow_records(void)
{
    return follow((struct node *)records, COUNT(records));
}

KERNEL long mark(void)
{
    for (int i = 0; i < 100; i++) {
        set_flag(next_random(&seed));
        fill_tally(i);
    }
    return 0;
}

KERNEL long tenants(void)
{
    return first_tenant() + second_tenant();
}

static void link_rings(void)
{
    link_ring(ring, COUNT(ring), sizeof *ring);
    link_ring(long_ring, COUNT(long_ring), sizeof *long_ring);
    link_ring(records, COUNT(records), sizeof *records);
}

static void choose_indices(void)
{
    for (long i = 0; i < COUNT(indices); i++)
        indices[i] = (int)(next_random(&seed) >> 47);
}

#define NAMED(kernel) #kernel, kernel
static const struct kernel {
    const char *name;
    long (*run)(void);
    void (*prepare)(void);
} kernels[] = {
    {NAMED(sum_field)},
    {NAMED(sum_heap_field), make_orders},
    {NAMED(stream)},
    {NAMED(fill_large)},
    {NAMED(new_memory)},
    {NAMED(sum_aligned_columns)},
    {NAMED(sum_skewed_columns)},
    {NAMED(short_ring_and_buffer), link_rings},
    {NAMED(long_ring_and_buffer), link_rings},
    {NAMED(follow_records), link_rings},
    {NAMED(descend), link_graph},
    {NAMED(gather)},
    {NAMED(gather_by_index), choose_indices},
    {NAMED(gather_slowly)},
    {NAMED(mark)},
    {NAMED(tenants)},
};

int main(int argc, char **argv)
{
    const struct kernel *kernel = kernels;
    while (strcmp(kernel->name, argv[argc - 1]) != 0)
        if (++kernel == kernels + COUNT(kernels))
            return 1;
    if (kernel->prepare)
        kernel->prepare();
    long (*run)(void) = kernel->run, sum = run() + run();
    roi_begin();
    for (int round = 0; round < 4; round++)
        sum += run();
    return finish(sum);
}
