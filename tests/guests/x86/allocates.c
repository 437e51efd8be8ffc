/* Calls each allocator once, and prints the blocks that a recording should hold: allocator, address and bytes. */
#define _GNU_SOURCE
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, LARGE = 1 << 20 };

static void *made(const char *allocator, void *block, long bytes)
{
    printf("%s %lu %ld\n", allocator, (unsigned long)block, bytes);
    return block;
}

int main(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    void *aligned = NULL;
    free(made("malloc", realloc(made("malloc", malloc(1001), 1001), 50002), 50002));
    free(made("malloc", calloc(7, 143), 1001));
    free(made("malloc", malloc(LARGE), LARGE)); /* by an mmap that does not count */
    free(made("malloc", aligned_alloc(64, 192), 192));
    if (posix_memalign(&aligned, 256, 1003))
        return 1;
    free(made("malloc", aligned, 1003));
    void *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(made("mmap", mremap(made("mmap", pages, 3 * PAGE), 3 * PAGE, LARGE, MREMAP_MAYMOVE), LARGE), LARGE);
    made("sbrk", sbrk(1004), 1004);
    return 0;
}
