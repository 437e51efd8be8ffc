/* Uses the C library: the heap, thread-local errno, formatting, and arithmetic that RV32I lacks. */
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef STATUS
#define STATUS 0
#endif

static volatile double two = 2;
static volatile int neighbour;

int main(void)
{
    char *text = malloc(32);
    snprintf(text, 32, "%d", (int)(sqrt(two) * 1e6) / 7);
    assert(!strcmp(text, "202030"));
    assert(strtol("99999999999", NULL, 10) == LONG_MAX && errno == ERANGE && neighbour == 0);
    assert(!malloc(1 << 18));
    assert(STATUS != 134);
    exit(STATUS);
}
