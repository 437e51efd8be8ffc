/* Kernels with one known cause each, and controls that look like them. The argument names one. It runs twice, and the
 * second time is the window. A comment marks each line that a finding should name. */
#include "../cases/case.h"

enum { N = 1024, TEXT = 160, SCRATCH = 48 << 10 };
static int keys[N], sums[N];
static unsigned char kinds[4 * N];
static char text[TEXT + 1], copy[TEXT + 1], scratch[SCRATCH];
static long left[24][24], right[24][24], product[24][24];
static uint64_t seed = 7;
static long sink;

KERNEL void lengths(void)
{
    for (size_t i = 0; i < strlen(text); i++) /* lengths */
        copy[i] = text[i];
}

KERNEL size_t own_length(const char *string)
{
    size_t length = 0;
    while (string[length]) {
        length++;
        __asm__("");
    }
    return length;
}

KERNEL void own_lengths(void)
{
    for (size_t i = 0; i < own_length(text); i++) /* own_lengths */
        copy[i] = text[i];
}

KERNEL int position(int key)
{
    for (int i = 0; i < N / 4; i++)
        if (keys[i] == key)
            return i;
    return -1;
}

KERNEL void searches(void)
{
    for (int i = 0; i < 100; i++)
        sink += position(keys[next_random(&seed) % (N / 4)]);
}

static int compare(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

KERNEL void sorts(void)
{
    for (int i = 0; i < 200; i++)
        sums[i] = next_random(&seed) >> 40;
    qsort(sums, 200, sizeof *sums, compare); /* sorts */
    sink += sums[0];
}

KERNEL void allocates(void)
{
    for (int i = 0; i < 200; i++) {
        void *volatile block = malloc(4000);
        free(block);
    }
}

KERNEL void clears(void)
{
    for (int i = 0; i < 3; i++) {
        memset(scratch, i, SCRATCH + (sink & 0)); /* clears */
        __asm__("" ::: "memory");
    }
}

/* It reads each element 24 times, but never in the same company. */
KERNEL void multiplies(void)
{
    for (int i = 0; i < 24; i++)
        for (int j = 0; j < 24; j++) {
            long sum = 0;
            for (int k = 0; k < 24; k++)
                sum += left[i][k] ^ right[j][k];
            product[i][j] = sum;
        }
}

/* It reads the same addresses again and again, but they have changed. */
KERNEL void updates(void)
{
    for (int pass = 0; pass < 20; pass++) {
        for (int i = 0; i < N / 2; i++)
            sums[i] += 3;
        __asm__("" ::: "memory");
    }
}

#define METHOD(name, value)  \
    KERNEL long name(long x) \
    {                        \
        return value;        \
    }
METHOD(twice, 2 * x)
METHOD(more, x + 1)
METHOD(less, x - 1) METHOD(flipped, ~x) static long (*const methods[])(long) = {twice, more, less, flipped};

KERNEL void dispatches(void)
{
    long sum = 0;
    for (int i = 0; i < 4 * N; i++)
        sum += methods[kinds[i] & 3](i); /* dispatches */
    sink = sum;
}

KERNEL void dispatches_in_order(void)
{
    long sum = 0;
    for (int i = 0; i < 4 * N; i++)
        sum += methods[i / N](i);
    sink = sum;
}

int main(int count, char **arguments)
{
#define NAMED(kernel)   \
    {                   \
#kernel, kernel \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } kernels[] = {NAMED(lengths), NAMED(own_lengths), NAMED(searches), NAMED(sorts),      NAMED(allocates),
                   NAMED(clears),  NAMED(multiplies),  NAMED(updates),  NAMED(dispatches), NAMED(dispatches_in_order)};
    size_t chosen = 0;
    while (strcmp(kernels[chosen].name, arguments[count - 1]) != 0)
        chosen++;
    memset(text, 'a', TEXT);
    for (int i = 0; i < N; i++)
        keys[i] = 3 * i;
    for (int time = 0; time < 2; time++) {
        for (int i = 0; i < 4 * N; i++)
            kinds[i] = next_random(&seed) >> 30;
        if (time)
            roi_begin();
        kernels[chosen].run();
    }
    return finish(sink + copy[1] + product[1][2] + left[0][0]++ + right[0][0]++);
}
