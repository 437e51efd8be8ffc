/* The ways in which control passes between a dynamic program and its libraries. Comments mark the lines that tests look
 * for. It is linked with places_library.c. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))

long library_sum(const int *numbers, int count);

static volatile long sink;
static volatile size_t length = 300;
char source[400], copy[400];
int numbers[60];

KERNEL void roi_begin(void)
{
    sink = 1;
}

KERNEL void roi_end(void)
{
    sink = 2;
}

KERNEL void copies(void)
{
    memcpy(copy, source, length);        /* copies */
    sink = memcmp(copy, source, length); /* compares */
}

static inline __attribute__((always_inline)) size_t helper(const char *text)
{
    return strlen(text) + 1; /* an inlined helper */
}

KERNEL void uses_helper(void)
{
    sink = (long)helper(source);
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b; /* a callback */
}

KERNEL void sorts(void)
{
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare); /* sorts */
    sink = library_sum(numbers, sizeof numbers / sizeof *numbers);
}

static void handler(int number)
{
    sink = number;
}

KERNEL void after_signal(void)
{
    sink = 3;
}

KERNEL void signals(void)
{
    raise(SIGUSR1);
    after_signal();
    sink = 4;
}

__attribute__((noinline, cold)) void seldom(void)
{
    sink = 6;
}

/* GCC moves the call to a part of its own, "unlikely.cold". */
KERNEL void unlikely(void)
{
    if (length) {
        seldom();
        sink = 7;
    }
    sink = 8;
}

/* The loop starts with a string instruction, which runs many rounds in each of its 3 iterations. */
KERNEL void clears(void)
{
    __asm__ volatile("mov $3, %%edx; mov $200, %%ecx; mov %0, %%rdi\n"
                     "1: rep stosb\n"
                     "mov $200, %%ecx; mov %0, %%rdi; dec %%edx; jnz 1b"
                     :
                     : "r"(copy), "a"(0)
                     : "rcx", "rdx", "rdi", "memory", "cc");
}

KERNEL void everything(void)
{
    for (size_t i = 0; i < length / 100; i++)
        copies();
    uses_helper();
    sorts();
    signals();
    unlikely();
    clears();
    sink = 5;
}

int main(void)
{
    signal(SIGUSR1, handler);
    for (size_t i = 0; i < length; i++)
        source[i] = 'a';
    for (int i = 0; i < 60; i++)
        numbers[i] = i * 37 % 60;
    roi_begin();
    everything();
    roi_end();
    return 0;
}
