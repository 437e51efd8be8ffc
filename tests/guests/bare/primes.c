/* Counts the primes below LIMIT, through data, zeroed data, a stack and a constructor. */
#ifndef LIMIT
#define LIMIT 12
#define PRIMES 5
#endif

static unsigned char composite[LIMIT];
static volatile int first = 1;

__attribute__((constructor)) static void skip_one(void)
{
    first++;
}

__attribute__((noinline)) static int count_from(int n)
{
    if (n == LIMIT)
        return 0;
    volatile int prime = !composite[n];
    for (int multiple = 2 * n; prime && multiple < LIMIT; multiple += n)
        composite[multiple] = 1;
    return count_from(n + 1) + prime;
}

int main(void)
{
    return count_from(first) != PRIMES;
}
