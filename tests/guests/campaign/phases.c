/* A small database job whose phases behave very differently: generate, sort, look up, smooth and print. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int compare(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static uint32_t next(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 40);
}

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000, found = 0, printed = 0;
    uint32_t *keys = malloc(count * sizeof *keys);
    double *values = malloc(count * sizeof *values);
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++)
        values[i] = keys[i] = next(&state);
    qsort(keys, count, sizeof *keys, compare);
    for (size_t i = 0; i < 2 * count; i++)
        found += bsearch(&(uint32_t){next(&state)}, keys, count, sizeof *keys, compare) != NULL;
    for (int pass = 0; pass < 30; pass++)
        for (size_t i = 1; i + 1 < count; i++)
            values[i] = (values[i - 1] + values[i] + values[i + 1]) / 3;
    for (size_t i = 0; i < count; i += 8) {
        char line[64];
        printed += (size_t)snprintf(line, sizeof line, "%u %.3f\n", keys[i], values[i]);
    }
    printf("%zu found, %zu bytes\n", found, printed);
    return 0;
}
