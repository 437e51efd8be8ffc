/* Things that programs do and a recorder must survive. The first argument chooses one, and the second is how many
 * rounds `spin` makes, at 2 instructions each. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, TIMES = 100 };

static long rounds;

__attribute__((noinline)) static void spin(long count)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(count));
}

static void *work(void *times)
{
    spin(rounds * *(const long *)times);
    return NULL;
}

/* Threads 2 and 3 run together, and thread 4 after them. Thread N spins N - 1 times as long. */
static int threads(void)
{
    static long times[] = {1, 2, 3};
    pthread_t first, second;
    return pthread_create(&first, NULL, work, &times[0]) || pthread_create(&second, NULL, work, &times[1]) ||
           pthread_join(first, NULL) || pthread_join(second, NULL) || pthread_create(&first, NULL, work, &times[2]) ||
           pthread_join(first, NULL);
}

/* The child spins ten times as long as its parent, and at the same time. */
static int forks(void)
{
    pid_t child = fork();
    spin(child ? rounds : 10 * rounds);
    return child && waitpid(child, NULL, 0) != child;
}

/* The child lives until its standard input ends. */
static int daemonizes(void)
{
    char byte;
    if (fork())
        return 0;
    close(STDERR_FILENO);
    while (read(STDIN_FILENO, &byte, 1) > 0) {
    }
    spin(rounds);
    return execlp("echo", "echo", "the daemon lived on", (char *)NULL);
}

static int closes(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    close_range(3, ~0U, 0);
    for (int i = 3; i < 200; i++)
        dup2(STDOUT_FILENO, i);
    for (int i = (int)limit.rlim_cur - 20; i < (int)limit.rlim_cur + 20; i++) {
        dup2(STDOUT_FILENO, i);
        close(i);
    }
    char count[32];
    snprintf(count, sizeof count, "%ld", rounds);
    return execl("/proc/self/exe", "closes", "spins", count, (char *)NULL);
}

static int spins(void)
{
    spin(rounds);
    return 0;
}

/* Writes `mov $i, %eax; ret` again and again at one address. */
static long rewrite(unsigned char *written, void *run)
{
    long sum = 0;
    for (int i = 1; i <= TIMES; i++) {
        memcpy(written, (const unsigned char[]){0xb8, (unsigned char)i, 0, 0, 0, 0xc3}, 6);
        sum += ((int (*)(void))run)();
    }
    return sum;
}

/* In anonymous memory, and in a file that is mapped twice. */
static int compiles(void)
{
    void *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = memfd_create("code", 0);
    if (ftruncate(file, PAGE))
        return 1;
    printf("%ld %ld\n", rewrite(code, code),
           rewrite(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
                   mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0)));
    return 0;
}

static long *guarded;

static void unguard(int number)
{
    (void)number;
    mprotect(guarded, PAGE, PROT_READ | PROT_WRITE); // NOLINT(bugprone-signal-handler): it is a bare system call
}

/* A store faults in the middle of a block, and is tried again. What came before it must not run twice. */
static int mends(void)
{
    long count = 0;
    guarded = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, unguard);
    for (int i = 0; i < TIMES; i++) {
        mprotect(guarded, PAGE, PROT_NONE);
        __asm__ volatile("inc %0; add %0, %1; inc %0" : "+r"(count), "+m"(*guarded));
    }
    printf("%ld %ld\n", count, *guarded);
    return 0;
}

static int waits(void)
{
    spin(rounds);
    printf("%d\n", (int)getpid());
    fflush(stdout);
    return pause();
}

/* Addresses that do not compress. */
static int scatters(void)
{
    static volatile char table[1 << 24];
    unsigned long state = 1;
    for (long i = 0; i < rounds; i++) {
        state = state * 6364136223846793005UL + 1;
        table[state >> 40]++;
    }
    return 0;
}

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* The C library's formatting, vector code and sorting. */
static int sorts(void)
{
    char(*lines)[40] = calloc((size_t)rounds, sizeof *lines);
    for (long i = 0; i < rounds; i++)
        snprintf(lines[i], sizeof *lines, "%lx %g", i * 7919 % rounds, (double)i / 7);
    qsort(lines, (size_t)rounds, sizeof *lines, compare);
    free(lines);
    return 0;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } behaviours[] = {{"threads", threads}, {"forks", forks},       {"daemonizes", daemonizes}, {"closes", closes},
                      {"spins", spins},     {"compiles", compiles}, {"mends", mends},           {"scatters", scatters},
                      {"waits", waits},     {"sorts", sorts}};
    rounds = count > 2 ? atol(words[2]) : 1;
    for (size_t i = 0; count > 1 && i < sizeof behaviours / sizeof *behaviours; i++)
        if (!strcmp(words[1], behaviours[i].name))
            return behaviours[i].run();
    return 2;
}
