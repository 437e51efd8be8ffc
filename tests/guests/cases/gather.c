/* Independent random loads from 16 MiB: more are ready than the L1D has MSHRs. */
#include "case.h"
enum { WORDS = 1 << 21, STEPS = 150000 };
static uint64_t table[WORDS];

KERNEL uint64_t gather(uint64_t state, int steps)
{
    uint64_t sum = 0, value;
    for (int i = 0; i < steps; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        __asm__ volatile(LABEL(culprit) "ld %0, 0(%1)" : "=r"(value) : "r"(table + (state >> 43)) : "memory");
        sum += value;
    }
    return sum;
}

int main(void)
{
    for (uint64_t i = 0; i < WORDS; i += 512)
        table[i] = i;
    uint64_t warm = gather(2, 500); /* or the worst stall is a cold miss on a constant */
    roi_begin();
    return finish(warm + gather(1, STEPS));
}
