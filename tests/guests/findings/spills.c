/* Without optimisation, two helpers keep their arguments in the same places on the stack. */
#include "../cases/case.h"

enum { WORDS = 1 << 15 };

static uint64_t words[WORDS];

static uint64_t fold(uint64_t value, uint64_t limit)
{
    return value % limit;
}

static uint64_t fetch(uint64_t index)
{
    return words[index / 64] >> index % 64;
}

KERNEL uint64_t probe(uint64_t limit)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < 500; i++)
        sum += fetch(fold(i * 77, limit)) ^ fetch(fold(i * 91, limit));
    return sum;
}

int main(void)
{
    for (uint64_t i = 0; i < WORDS; i += 8)
        words[i] = i;
    roi_begin();
    return finish(probe(61));
}
