/* Uses files, standard input and memory as programs do, and prints what any Linux would answer. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(call) show(#call, (errno = 0, (long)(call)))

static void show(const char *call, long value)
{
    printf("%s = %ld %s\n", call, value, value < 0 ? strerrorname_np(errno) : "");
}

static void show_file(const char *name)
{
    FILE *file = fopen(name, "r");
    for (int c; (c = getc(file)) != EOF;)
        putchar(c ? c : '0');
    fclose(file);
    printf(" is %s\n", name);
}

static void descriptors(void)
{
    char text[16] = "";
    struct stat status;
    int file = open("a", O_RDWR | O_CREAT | O_EXCL, 0600), copy = dup(file);
    SHOW(writev(file, (struct iovec[]){{"abc", 3}, {"defg", 4}}, 2));
    SHOW(lseek(copy, 0, SEEK_CUR));
    SHOW(pwrite(file, "Z", 1, 10));
    SHOW(pread(file, text, sizeof text, 5));
    SHOW(lseek(file, -2, SEEK_END));
    SHOW(readv(copy, (struct iovec[]){{text, 1}, {text + 1, 8}}, 2));
    SHOW(read(file, text, 1));
    SHOW(lseek(file, -1, SEEK_SET));
    SHOW(ftruncate(file, 9));
    SHOW(fcntl(file, F_SETFL, O_APPEND));
    SHOW(write(copy, "!", 1));
    SHOW(fstat(file, &status) + status.st_size * 1000000 + status.st_mode);
    SHOW(dup2(file, 40));
    SHOW(fcntl(40, F_DUPFD_CLOEXEC, 40));
    SHOW(fcntl(41, F_GETFD));
    SHOW(close(41) + close(41));
    SHOW(write(open("a", O_RDONLY), "x", 1));
    SHOW(write(file, (void *)8, 1));
    SHOW(isatty(file));
    SHOW(sendfile(creat("b", 0644), file, &(off_t){1}, 4));
    show_file("a");
    show_file("b");
    SHOW(unlink("a"));
    SHOW(pread(file, text, 3, 0) + text[2]);
    FILE *temporary = tmpfile();
    fputs("123", temporary);
    rewind(temporary);
    SHOW(getc(temporary));
}

static void names(void)
{
    SHOW(mkdir("d", 0755) + mkdir("d/e", 0755));
    SHOW(mkdir("d", 0755));
    SHOW(rename("b", "d/e/../c"));
    SHOW(access("b", F_OK));
    SHOW(open("d", O_WRONLY));
    SHOW(open("d/c/x", O_RDONLY));
    SHOW(open("d/c", O_CREAT | O_EXCL, 0600));
    SHOW(open("none/x", O_CREAT, 0600));
    SHOW(rmdir("d"));
    SHOW(unlink("d"));
    SHOW(rename("d", "d/e/f"));
    SHOW(truncate("d/c", 2));
    SHOW(chdir("d"));
    SHOW(close(creat("g", 0644)) + rename("c", "g"));
    show_file("g");
    char path[4096];
    puts(strrchr(getcwd(path, sizeof path), '/'));
    puts(strrchr(realpath("e/../g", path), '/'));
    struct dirent **entries;
    for (int count = scandir(".", &entries, NULL, alphasort); count-- > 0;)
        printf("%s %d\n", entries[count]->d_name, entries[count]->d_type);
    SHOW(chdir(".."));
}

static void memory(void)
{
    char *end = sbrk(0);
    SHOW((char *)sbrk(10000) - end + end[9999]);
    char *area = mmap(NULL, 3 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    area[0] = area[1 << 12] = area[2 << 12] = 7;
    SHOW(mmap(area, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == area);
    SHOW(madvise(area + (2 << 12), 1 << 12, MADV_DONTNEED));
    SHOW(area[0] + 10 * area[1 << 12] + 100 * area[2 << 12]);
    SHOW(munmap(area + 1, 1));
    SHOW(mmap(NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    char *large = calloc(1, 1 << 20);
    large[12345] = 9;
    large = realloc(large, 1 << 30);
    SHOW(large[12345] + (large[(1 << 30) - 1] = 1));
    free(large);

    int file = open("input.txt", O_RDWR);
    char *private = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    char *shared = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    private[0] = 'P';
    shared[1] = 'S';
    SHOW(pwrite(file, "W", 1, 2) + shared[2]);
    SHOW(munmap(shared, 4));
    show_file("input.txt");

    /* A page of the file between two anonymous ones. */
    area[0] = area[2 << 12] = 7;
    SHOW(mmap(area + (1 << 12), 4, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0) == area + (1 << 12));
    SHOW(madvise(area, 3 << 12, MADV_DONTNEED));
    SHOW(area[0] + 10 * area[1 << 12] + 10000 * area[2 << 12]);
    SHOW(mprotect(area, 3 << 12, PROT_READ | PROT_WRITE));
    area[1 << 12] = 'x';
    SHOW(madvise(area, 3 << 12, MADV_DONTNEED) + area[1 << 12]);

    /* A private mapping of a closed file grows twice: by moving, since it is hemmed in, and then perhaps in place. */
    int pages = open("pages", O_RDWR | O_CREAT, 0644);
    for (int page = 0; page < 3; page++)
        pwrite(pages, &"abc"[page], 1, page << 12);
    char *grown = mmap(area, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, pages, 0);
    close(pages);
    grown[0] = 'A';
    grown = mremap(mremap(grown, 1 << 12, 2 << 12, MREMAP_MAYMOVE), 2 << 12, 3 << 12, MREMAP_MAYMOVE);
    SHOW(grown[0] + 1000 * grown[1 << 12] + 1000000 * grown[2 << 12]);
    SHOW(madvise(grown, 1 << 12, MADV_DONTNEED) + grown[0]);

    unsigned *code = mmap(NULL, 8, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (unsigned value = 1; value <= 2; value++) {
        code[0] = 0x00000513 | value << 20; /* li a0, value */
        code[1] = 0x00008067;               /* ret */
        __builtin___clear_cache((char *)code, (char *)(code + 2));
        SHOW(((int (*)(void))code)());
    }
}

int main(int argc, char **argv)
{
    static sigjmp_buf place;
    for (int i = 1; i < argc; i++)
        printf("[%s]\n", argv[i]);
    puts(getenv("GREETING"));
    for (double number; scanf("%lf", &number) == 1;)
        printf("%.17g\n", number / 3);
    descriptors();
    names();
    memory();
    signal(SIGUSR1, SIG_IGN);
    SHOW(raise(SIGUSR1));
    if (!sigsetjmp(place, 1))
        siglongjmp(place, 1);
    fputs("done\n", stderr);
    return 3;
}
