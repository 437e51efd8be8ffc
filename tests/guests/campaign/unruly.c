/* Misbehaves as its argument says: spin, allocate, print, or a number to exit with. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char page[1 << 16];

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "0";
    while (!strcmp(mode, "spin"))
        __asm__ volatile("" ::: "memory");
    while (!strcmp(mode, "allocate")) {
        volatile char *block = malloc(1 << 20);
        for (int at = 0; at < 1 << 20; at += 4096)
            block[at] = 1;
    }
    while (!strcmp(mode, "print"))
        if (write(1, page, sizeof page) < 0)
            return 1;
    return atoi(mode);
}
