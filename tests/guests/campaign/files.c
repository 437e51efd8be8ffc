/* Leaves files in every state that a checkpoint must keep, spins for two million instructions, and then uses them. */
#include <fcntl.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void show(const char *label, int descriptor)
{
    char text[32] = "";
    long bytes = read(descriptor, text, sizeof text - 1);
    printf("%s: %ld '%s'\n", label, bytes, text);
}

int main(void)
{
    char four[4];
    int input = open("kept.txt", O_RDONLY), removed = open("removed.txt", O_RDONLY), twin = dup(input);
    if (read(input, four, 4) != 4 || read(0, four, 2) != 2 || unlink("removed.txt") || mkdir("folder", 0700))
        return 2;
    int made = open("folder/made", O_RDWR | O_CREAT, 0600), shared = open("shared", O_RDWR | O_CREAT, 0600);
    FILE *nameless = tmpfile();
    if (pwrite(made, "far", 3, 1 << 20) != 3 || rename("folder/made", "moved") || ftruncate(shared, 4096) || !nameless)
        return 3;
    char *view = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0);
    strcpy(view, "mapped");
    fputs("nameless", nameless);
    fflush(nameless);
    if (chdir("folder"))
        return 4;
    syscall(SYS_sync);
    char *heap = strdup("heap");
    fesetround(FE_UPWARD);
    puts("flushed");
    fflush(stdout);
    fputs("warned\n", stderr);
    puts("buffered");

    for (volatile int i = 0; i < 400000; i++) {
    }

    show("twin", twin);
    show("removed", removed);
    show("stdin", 0);
    lseek(made, 1 << 20, SEEK_SET);
    show("made", made);
    rewind(nameless);
    show("nameless", fileno(nameless));
    strcat(view, " twice");
    munmap(view, 4096);
    show("shared", open("../shared", O_RDONLY));
    struct stat moved;
    printf("%s %d %d\n", heap, fegetround() == FE_UPWARD, stat("../moved", &moved) ? -1 : (int)moved.st_size);
    return 0;
}
