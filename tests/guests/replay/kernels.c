/* Kernels for scoring replay, apart from those on which it was tuned. The argument names one. */
#include "../cases/case.h"
#include <string.h>

enum { WORDS = 1 << 19, SIDE = 96, NODES = 1 << 15, STEPS = 1 << 16 };
static uint64_t a[WORDS], b[WORDS], c[WORDS], seed = 11;

KERNEL uint64_t triad(void)
{
    for (int i = 0; i < WORDS; i++)
        a[i] = b[i] + 3 * c[i];
    return a[7];
}

KERNEL uint64_t histogram(void)
{
    for (int i = 0; i < STEPS; i++) {
        uint64_t key = next_random(&seed) >> 20;
        a[key % WORDS]++;
        b[key % 61]++;
    }
    return b[7];
}

KERNEL uint64_t transpose(void)
{
    for (int y = 0; y < 700; y++)
        for (int x = 0; x < 700; x++)
            a[x * 700 + y] = b[y * 700 + x];
    return a[7];
}

KERNEL uint64_t multiply(void)
{
    static double left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];
    left[0][0] = right[0][0] = (double)seed;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                product[i][j] += left[i][k] * right[k][j];
    return (uint64_t)product[0][0];
}

KERNEL uint64_t heap(void)
{
    for (uint64_t count = 1; count < STEPS; count++) {
        uint64_t value = next_random(&seed), at = count;
        for (; at > 1 && a[at / 2] < value; at /= 2)
            a[at] = a[at / 2];
        a[at] = value;
    }
    return a[1];
}

KERNEL uint64_t hash_set(void)
{
    uint64_t probes = 0;
    for (int i = 0; i < NODES; i++) {
        uint64_t key = (next_random(&seed) >> 20) % 9001 + 1, at = key * 40503 % NODES;
        for (; a[8 * at] && a[8 * at] != key; probes++)
            at = (at + 1) % NODES;
        a[8 * at] = key;
    }
    return probes;
}

KERNEL uint64_t search_graph(void)
{
    uint64_t tail = 1;
    for (uint64_t head = 0; head < tail; head++)
        for (uint64_t edge = 1; edge <= 4; edge++) {
            uint64_t next = ((a[head] * 4 + edge) * 0x9e3779b97f4a7c15 >> 40) % NODES;
            if (!b[next]) {
                b[next] = head + 1;
                a[tail++] = next;
            }
        }
    return tail;
}

KERNEL uint64_t edit_distance(void)
{
    for (int y = 1; y < 400; y++)
        for (int x = 1; x < 400; x++) {
            uint64_t *cell = &a[y * 400 + x], best = cell[-401] + (x * x % 7 != y % 7);
            best = cell[-1] + 1 < best ? cell[-1] + 1 : best;
            *cell = cell[-400] + 1 < best ? cell[-400] + 1 : best;
        }
    return a[400 * 400 - 1];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(void);
    } kernels[] = {
        {"triad", triad}, {"histogram", histogram}, {"transpose", transpose},       {"multiply", multiply},
        {"heap", heap},   {"hash_set", hash_set},   {"search_graph", search_graph}, {"edit_distance", edit_distance}};
    b[1] = c[1] = (uint64_t)argc - 2;
    for (size_t i = 0; argc == 2 && i < sizeof kernels / sizeof *kernels; i++)
        if (!strcmp(argv[1], kernels[i].name)) {
            roi_begin();
            return finish(kernels[i].run());
        }
    return 2;
}
