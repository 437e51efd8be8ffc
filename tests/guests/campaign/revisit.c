/* Goes round a ring of 256 KiB, in which a branch follows a pattern of 61 steps, and calls `lap` before each round. */
#include <stdint.h>
#include <stdio.h>

enum { NODES = 4096, STEP = 1237, LAPS = 8 };

static struct node {
    _Alignas(64) struct node *next;
    uint64_t visits;
} nodes[NODES];

__attribute__((noipa)) void never_called(void)
{
}

__attribute__((noipa)) void lap(int number)
{
    printf("lap %d\n", number);
    fflush(stdout);
}

__attribute__((noipa)) static uint64_t mix(uint64_t sum)
{
    return sum * 3 + 1;
}

int main(void)
{
    uint64_t sum = 0;
    struct node *node = nodes;
    for (size_t i = 0; i < NODES; i++)
        nodes[i].next = &nodes[(i + STEP) % NODES];
    for (int number = 0; number < LAPS; number++) {
        lap(number);
        for (unsigned i = 0; i < NODES; i++, node = node->next) {
            node->visits++;
            if (UINT64_C(0x1b6f0c95a3e4d278) >> i % 61 & 1)
                sum = mix(sum);
        }
    }
    return sum == 0;
}
