/* A 32 KiB ring that fits the L1D, but that a stream evicts between visits. The time is
 * spent at `culprit`; the lines were thrown out by `evictor`. */
#include "case.h"
enum { NODES = 512, STREAM = 2048 };
static struct node {
    _Alignas(64) struct node *next;
} ring[NODES], stream[STREAM];

KERNEL struct node *visit(struct node *at)
{
    for (int i = 0; i < NODES; i++)
        __asm__ volatile(LABEL(culprit) "ld %0, 0(%0)" : "+r"(at)::"memory");
    return at;
}

KERNEL uint64_t sweep(void)
{
    uint64_t sum = 0, value;
    for (int i = 0; i < STREAM; i++) {
        __asm__ volatile(LABEL(evictor) "ld %0, 0(%1)" : "=r"(value) : "r"(&stream[i]) : "memory");
        sum += value;
    }
    return sum;
}

int main(void)
{
    for (int i = 0; i < NODES; i++)
        ring[i].next = &ring[(i * 165 + 77) % NODES];
    uint64_t sum = sweep();
    struct node *at = visit(ring);
    roi_begin();
    for (int round = 0; round < 100; round++) {
        sum += sweep();
        at = visit(at);
    }
    return finish(sum + (at - ring));
}
