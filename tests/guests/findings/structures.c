/* Data structures whose findings look alike, and ways to allocate them. The last argument names one kernel. */
#include "allocate.h"

enum { KEYS = 1 << 12, LOOKUPS = 600, ROWS = 300, COLUMNS = 24, ROUNDS = 4 };

struct node {
    struct node *links[2];
    uint64_t key, padding[6];
};

static uint64_t scramble(uint64_t number)
{
    number *= 0x9e3779b97f4a7c15U;
    return (number ^ number >> 29) * 0xbf58476d1ce4e5b9U >> 20;
}

KERNEL void *checked(size_t bytes)
{
    void *block = calloc(1, bytes);
    if (!block)
        abort();
    return block;
}

static size_t allocated;

KERNEL void *counted(size_t bytes)
{
    void *block = checked(bytes);
    allocated += bytes;
    return block;
}

KERNEL struct node *new_node(uint64_t key)
{
    struct node *node = counted(sizeof *node);
    node->key = key;
    return node;
}

static struct node **buckets, *root, *list;
static uint64_t *sorted, *rows[ROWS], *spare;

KERNEL void make_table(void)
{
    buckets = counted(KEYS / 4 * sizeof(struct node *));
    for (uint64_t i = 0; i < KEYS; i++) {
        struct node *node = new_node(scramble(i)), **bucket = &buckets[node->key % (KEYS / 4)];
        node->links[0] = *bucket;
        *bucket = node;
    }
}

KERNEL void make_tree(void)
{
    for (uint64_t i = 0; i < KEYS; i++) {
        struct node **link = &root;
        for (uint64_t key = scramble(i); *link;)
            link = &(*link)->links[key > (*link)->key];
        *link = new_node(scramble(i));
    }
}

KERNEL void make_list(void)
{
    for (uint64_t i = 0; i < KEYS / 2; i++) {
        struct node *node = new_node(i);
        node->links[0] = list;
        list = node;
    }
}

KERNEL void make_sorted(void)
{
    sorted = allocate(15 * KEYS * sizeof *sorted);
    for (uint64_t i = 0; i < 15 * KEYS; i++)
        sorted[i] = i;
}

KERNEL void make_rows(void)
{
    for (int i = 0; i < ROWS; i++)
        rows[i] = counted(COLUMNS * sizeof **rows);
    spare = counted(1000); /* spare */
}

KERNEL uint64_t in_table(void)
{
    uint64_t found = 0;
    for (uint64_t i = 0; i < 4 * LOOKUPS; i++) {
        uint64_t key = scramble(scramble(i) % KEYS);
        const struct node *node = buckets[key % (KEYS / 4)];
        while (node->key != key)
            node = node->links[0];
        found += node->padding[0];
    }
    return found;
}

KERNEL uint64_t in_tree(void)
{
    uint64_t steps = 0;
    for (uint64_t i = 0; i < LOOKUPS; i++)
        for (const struct node *node = root; node; steps++)
            node = node->links[scramble(i + KEYS) > node->key];
    return steps;
}

KERNEL uint64_t in_list(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (const struct node *node = list; node; node = node->links[0])
            sum += node->key;
    return sum;
}

KERNEL uint64_t in_sorted(void)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < LOOKUPS; i++) {
        uint64_t low = 0, high = 15 * KEYS, key = scramble(i) % high;
        while (high - low > 1) {
            uint64_t middle = (low + high) / 2;
            if (sorted[middle] > key)
                high = middle;
            else
                low = middle;
            __asm__ volatile("");
        }
        sum += low;
    }
    return sum;
}

KERNEL uint64_t sum_column(int column)
{
    uint64_t sum = 0;
    for (int row = 0; row < ROWS; row++)
        sum += rows[row][column];
    return sum + *spare;
}

KERNEL uint64_t by_columns(void)
{
    uint64_t sum = 0;
    for (int column = 0; column < COLUMNS; column++)
        sum += sum_column(column);
    return sum;
}

/* The same steps, but each sweep has the same column, and other code uses the rest of the lines. */
KERNEL uint64_t by_one_column(void)
{
    uint64_t sum = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            sum += rows[row][column];
    for (int round = 0; round < 3 * COLUMNS; round++)
        sum += sum_column(0);
    return sum;
}

static uint64_t first[KEYS], second[KEYS];

KERNEL uint64_t two_objects(void)
{
    uint64_t at = 0;
    for (uint64_t i = 0; i < 4 * LOOKUPS; i++) {
        at = (first[at] + at * 77 + 1) % KEYS;
        at = (second[at] + at * 77 + 1) % KEYS;
        __asm__ volatile("" : : "r"(first), "r"(second) : "memory");
    }
    return at;
}

/* Both leave the size to their callers, but use the block themselves. */
KERNEL uint64_t with_scratch(size_t count)
{
    volatile uint64_t *scratch = malloc(count * sizeof *scratch);
    for (size_t i = 0; i < count; i++)
        scratch[i] = i;
    uint64_t result = scratch[count - 1];
    free((void *)scratch);
    return result;
}

KERNEL uint64_t halve(size_t count)
{
    volatile uint64_t *scratch = malloc(count * sizeof *scratch);
    *scratch = count;
    uint64_t result = count > 1 ? halve(count / 2) ^ halve(count / 3 + 1) ^ *scratch : 1;
    free((void *)scratch);
    return result;
}

KERNEL uint64_t own_blocks(void)
{
    uint64_t sum = with_scratch(ROWS);
    sum += with_scratch(COLUMNS);
    return sum + halve(COLUMNS);
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

KERNEL uint64_t two_libraries(void)
{
    uint64_t keys[ROWS], length = 0;
    char text[32];
    for (int i = 0; i < ROWS; i++)
        keys[i] = scramble(i);
    qsort(keys, ROWS, sizeof *keys, compare);
    for (int i = 0; i < ROWS; i++)
        length += snprintf(text, sizeof text, "%lu", keys[i]);
    return length;
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*make)(void);
        uint64_t (*run)(void);
    } kernels[] = {{"table", make_table, in_table},        {"tree", make_tree, in_tree},
                   {"list", make_list, in_list},           {"sorted", make_sorted, in_sorted},
                   {"columns", make_rows, by_columns},     {"column", make_rows, by_one_column},
                   {"pair", make_rows, two_objects},       {"own", make_rows, own_blocks},
                   {"libraries", make_rows, two_libraries}};
    size_t kernel = 0;
    while (strcmp(kernels[kernel].name, arguments[count - 1]) != 0)
        kernel++;
    list = new_node(0);
    free(counted(1));
    spare = counted(1);
    kernels[kernel].make();
    roi_begin();
    return finish(kernels[kernel].run());
}
