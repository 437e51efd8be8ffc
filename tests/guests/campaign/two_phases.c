/* A long phase of dependent divisions, and then a chase through memory whose instructions each take far longer. */
#include <stdio.h>
#include <stdlib.h>

enum { ELEMENTS = 1 << 20 };

static long *next;

__attribute__((noinline)) long chase(int steps)
{
    long at = 0;
    for (int i = 0; i < steps; i++)
        at = (at + next[at] + i * 4099 + 513) & (ELEMENTS - 1);
    return at;
}

__attribute__((noinline)) double divide(int steps, double x)
{
    for (int i = 0; i < steps; i++)
        x = 1.0 + 3.0 / x;
    return x;
}

int main(void)
{
    next = calloc(ELEMENTS, sizeof *next);
    double x = divide(150000, 2.0);
    printf("%f %ld\n", x, chase(60000));
    return 0;
}
