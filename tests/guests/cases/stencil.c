/* A five-point floating-point stencil over two 2 MiB grids. */
#include "case.h"
enum { N = 512 };
static double grid[2][N][N];

KERNEL void relax(double (*restrict to)[N], double (*restrict from)[N])
{
    for (int y = 1; y < N - 1; y++)
        for (int x = 1; x < N - 1; x++)
            to[y][x] = 0.25 * (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
}

int main(void)
{
    for (int y = 0; y < N; y++)
        grid[0][y][y] = y;
    roi_begin();
    relax(grid[1], grid[0]);
    relax(grid[0], grid[1]);
    return finish((uint64_t)(grid[0][100][100] * 1e6));
}
