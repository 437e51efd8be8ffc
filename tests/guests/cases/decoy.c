/* A DRAM chase followed by divisions that hide in its shadow. The divisions and the cheap
 * instructions after them collect most of the stall cycles, but only the load costs time. */
#include "case.h"
enum { NODES = 1 << 17, STEPS = 40000 };
static struct node {
    _Alignas(64) struct node *next;
} nodes[NODES];

KERNEL uint64_t chase(struct node *at, uint64_t x, uint64_t by)
{
    uint64_t count = 0;
    for (int i = 0; i < STEPS; i++) {
        __asm__ volatile(LABEL(culprit) "ld %0, 0(%0)" : "+r"(at)::"memory");
        __asm__ volatile(LABEL(decoy) "divu %0, %0, %1\n not %0, %0\n divu %0, %0, %1\n not %0, %0"
                         : "+r"(x)
                         : "r"(by));
        __asm__ volatile(".rept 8\n addi %0, %0, 1\n.endr" : "+r"(count));
    }
    return (at - nodes) + x + count;
}

int main(void)
{
    for (uint64_t i = 0; i < NODES; i++)
        nodes[i].next = &nodes[(i * 40501 + 12345) % NODES];
    roi_begin();
    return finish(chase(nodes, ~0ull, 3));
}
