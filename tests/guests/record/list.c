/* The program of tests/stored/v2. Its runs start at sum, two calls deep, with the 40 nodes allocated. */
struct node {
    struct node *next;
    long value[7];
};

static _Alignas(64) char pool[4096];
static unsigned long used;

void *malloc(unsigned long bytes)
{
    used += bytes;
    return pool + used - bytes;
}

long sum(const struct node *node)
{
    long total = 0;
    for (; node; node = node->next)
        total += node->value[0];
    return total;
}

void work(void)
{
    struct node *list = 0;
    for (int i = 0; i < 40; i++) {
        struct node *node = malloc(sizeof *node);
        node->next = list;
        list = node;
    }
    for (;;)
        list->value[0] = sum(list);
}

void _start(void) /* NOLINT(bugprone-reserved-identifier): the linker's entry point */
{
    work();
}
