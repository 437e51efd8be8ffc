/* A little of everything that stresses an out-of-order core, in a seeded random order: mixer SEED ROUNDS. */
#include "../cases/case.h"
#include <math.h>
#include <stdatomic.h>

enum { WORDS = 1 << 19, SMALL = 64, BURST = 24 };
static uint64_t big[WORDS], state, sum;
static volatile uint64_t divisor = 7;
static volatile union {
    uint64_t words[SMALL];
    uint8_t bytes[8 * SMALL];
} small;
static atomic_uint_fast64_t shared;

static uint64_t below(uint64_t limit)
{
    return next_random(&state) >> 8 & (limit - 1);
}

static void scatter(void)
{
    for (int i = 0; i < BURST; i++)
        big[below(WORDS)] += sum;
}

static void stream(void)
{
    uint64_t *from = big + below(WORDS / 2);
    for (int i = 0; i < 2 * BURST; i++)
        from[8 * i + WORDS / 4] = from[8 * i] + 1;
}

static void chase(void)
{
    for (int i = 0; i < 4; i++)
        sum += big[(sum + below(WORDS / 64)) % (WORDS / 64)] + 1;
}

/* A store whose address comes late, then loads of all or part of what it may have written. */
static void alias(void)
{
    for (int i = 0; i < BURST / 2; i++) {
        small.words[state / divisor % 2] = sum;
        sum += small.words[below(2)];
        small.bytes[below(16)] = (uint8_t)sum;
        sum += small.words[i % 2];
    }
}

static void calculate(void)
{
    double x[4] = {(double)below(64), 2, 3, (double)(sum % 8)};
    for (int i = 0; i < BURST / 4; i++)
        for (int j = 0; j < 4; j++)
            x[j] = fabs(fma(x[j], 0.5, sqrt(x[j] * x[j] + 1) / (j + 2)) - 1) * x[3 - j] / (1 + x[3 - j]);
    for (int i = 0; i < BURST; i++)
        sum += (x[0] + i < x[1] + 1) + (x[2] - i < x[3]);
    sum += (uint64_t)(x[0] + x[1] + x[2] + x[3]) * sum / divisor + state * state % divisor;
}

KERNEL static uint64_t descend(uint64_t depth)
{
    if (!depth)
        return 1;
    return below(2) ? descend(depth - 1) * 3 ^ sum : descend(depth / 2) / 3 ^ state;
}

static void recurse(void)
{
    sum += descend(below(64));
}

static void count(void)
{
    for (int i = 0; i < BURST; i++)
        if (below(4) == 0 || i % 3 == 0)
            small.words[2 + i] = sum++;
    atomic_fetch_add(&shared, sum);
}

static void sprawl(void)
{
    __asm__ volatile(".rept 150\n addi t0, %0, 1\n j 1f\n nop\n1:\n.endr" ::"r"(sum) : "t0");
}

int main(int count_of_arguments, char **arguments)
{
    static void (*const steps[])(void) = {scatter, stream, chase, alias, calculate, recurse, count, sprawl};
    if (count_of_arguments != 3)
        return 2;
    state = 88172645463325252 + strtoull(arguments[1], NULL, 0);
    uint64_t rounds = strtoull(arguments[2], NULL, 0);
    for (uint64_t round = 0; round < rounds; round++) {
        if (round == rounds / 4)
            roi_begin();
        steps[round % 32 < 8 ? round % 8 : below(8)]();
    }
    return finish(sum);
}
