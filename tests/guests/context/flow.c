/* Every way in which control passes between functions. Comments mark the lines that tests look for. */
#include "../cases/case.h"
#include <setjmp.h>

static jmp_buf escape;
static volatile long sink;
static char text[400];
static int numbers[60];

KERNEL void leaf(void)
{
    sink++;
}
KERNEL void first_caller(void)
{
    for (int i = 0; i < 3; i++)
        leaf();
    sink++;
}
KERNEL void second_caller(void)
{
    for (int i = 0; i < 5; i++)
        leaf();
    sink++;
}

KERNEL size_t measure(const char *s)
{
    return strlen(s); /* a tail call */
}

static inline __attribute__((always_inline)) long helper(const char *s)
{
    return (long)strlen(s) * sink; /* an inlined helper */
}
KERNEL long uses_helper(const char *s)
{
    return helper(s) + 1;
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b; /* a callback */
}
KERNEL int smallest(void)
{
    qsort(numbers, 60, sizeof *numbers, compare); /* sorts */
    return numbers[0];
}

KERNEL void ping(int n);
KERNEL void pung(int n)
{
    ping(n - 1);
    sink++;
}
KERNEL void pong(int n)
{
    pung(n);
    sink++;
}
KERNEL void ping(int n)
{
    if (n)
        pong(n);
    sink++;
}

KERNEL void thrower(void)
{
    longjmp(escape, 1);
}
KERNEL void middle(void)
{
    thrower();
    sink++;
}
KERNEL void after_jump(void)
{
    sink++;
}
KERNEL void catcher(void)
{
    if (!setjmp(escape))
        middle();
    after_jump();
    sink++;
}

KERNEL void everything(void)
{
    roi_begin();
    first_caller();
    second_caller();
    sink += measure(text);
    sink += uses_helper(text);
    sink += smallest();
    ping(500);
    for (int i = 0; i < 4; i++)
        catcher();
    roi_end();
    sink++;
}

int main(void)
{
    memset(text, 'x', sizeof text - 1);
    for (int i = 0; i < 60; i++)
        numbers[i] = i * 37 % 61;
    everything();
    return 0;
}
