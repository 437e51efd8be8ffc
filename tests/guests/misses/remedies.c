/* Kernels whose remedies are easy to get wrong, for the default machine. The first argument names one.
 */
#include "../cases/case.h"

enum { STEPS = 3000, PAGE = 4096, BLOCKS = 24, NODES = 1 << 13 };

struct node {
    _Alignas(64) struct node *next;
    struct node *self;
};

KERNEL struct node *follow(struct node *node)
{
    for (int i = 0; i < STEPS; i++)
        node = node->next;
    return node;
}

/* Each line is visited twice, so that the chain has hits too. */
KERNEL struct node *follow_twice(struct node *node)
{
    for (int i = 0; i < STEPS; i++)
        node = node->self->next;
    return node;
}

/* At the start of each of many blocks, or of each row of one. */
KERNEL struct node *make_crowd(int separate)
{
    char *rows = aligned_alloc(PAGE, BLOCKS * PAGE);
    struct node *nodes[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        nodes[i] = separate ? aligned_alloc(PAGE, PAGE) : (void *)(rows + i * PAGE);
    for (int i = 0; i < BLOCKS; i++)
        nodes[i]->next = nodes[(i + 1) % BLOCKS];
    return nodes[0];
}

KERNEL struct node *make_ring(void)
{
    struct node *nodes = aligned_alloc(64, NODES * sizeof *nodes);
    for (int i = 0, at = 0; i < NODES; i++, at = (at * 77 + 1) % NODES)
        nodes[at] = (struct node){&nodes[(at * 77 + 1) % NODES], &nodes[at]};
    return nodes;
}

KERNEL long shift(long *items, int count)
{
    long sum = 0;
    for (; count; count -= 2) {
        sum += items[0];
        memmove(items, items + 2, count * sizeof *items);
    }
    return sum;
}

int main(int count, char **arguments)
{
    const char *name = arguments[count - 1];
    struct node *first = strcmp(name, "ring") ? make_crowd(!strcmp(name, "blocks")) : make_ring();
    struct node *(*walk)(struct node *) = strcmp(name, "ring") ? follow : follow_twice;
    roi_begin();
    return finish(strcmp(name, "shift") ? walk(first) == first : shift((long *)first, 400));
}
