/* A pointer chase through 8 MiB: every step waits for DRAM. */
#include "case.h"
enum { NODES = 1 << 17, STEPS = 100000 };
static struct node {
    _Alignas(64) struct node *next;
} nodes[NODES];

KERNEL uint64_t chase(struct node *at)
{
    for (int i = 0; i < STEPS; i++)
        __asm__ volatile(LABEL(culprit) "ld %0, 0(%0)" : "+r"(at)::"memory");
    return at - nodes;
}

int main(void)
{
    for (uint64_t i = 0; i < NODES; i++)
        nodes[i].next = &nodes[(i * 40501 + 12345) % NODES];
    roi_begin();
    return finish(chase(nodes));
}
