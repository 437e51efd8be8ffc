/* A branch waits for a miss and goes at random. Both ways soon meet again, so the wrong path starts the next misses. */
#include "../cases/case.h"

enum { LINES = 1 << 14, STEPS = 20000 };

static struct {
    _Alignas(64) uint64_t coin;
} lines[LINES];

int main(void)
{
    uint64_t state = 7, heads = 0;
    for (int i = 0; i < LINES; i++)
        lines[i].coin = next_random(&state) >> 63;
    roi_begin();
    for (int i = 0; i < STEPS; i++) {
        if (lines[next_random(&state) % LINES].coin)
            __asm__ volatile("addi %0, %0, 1" : "+r"(heads));
    }
    return finish(heads);
}
