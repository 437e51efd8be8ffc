/* The C library's qsort and bsearch on random keys. */
#include "case.h"
enum { KEYS = 12000 };
static uint32_t keys[KEYS];

static int compare(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

int main(void)
{
    uint64_t state = 42, sum = 0;
    for (int i = 0; i < KEYS; i++)
        keys[i] = next_random(&state) % 100000;
    roi_begin();
    qsort(keys, KEYS, sizeof *keys, compare);
    for (int i = 0; i < 3000; i++) {
        uint32_t key = next_random(&state) % 100000;
        sum += bsearch(&key, keys, KEYS, sizeof key, compare) ? key : 0;
    }
    return finish(sum);
}
