/* Prints its input if the first argument is "-", and each file that an argument names. It then works for $ROUNDS
 * rounds, writes made.txt if $MAKE is set, and ends as $END says: with that status, or "crash". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *variable(const char *name, const char *usual)
{
    const char *value = getenv(name);
    return value ? value : usual;
}

__attribute__((noinline)) void work(long rounds)
{
    for (volatile long i = 0; i < rounds; i++) {
    }
}

__attribute__((noinline)) void after_work(void)
{
    fflush(stdout);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = strcmp(argv[i], "-") ? fopen(argv[i], "rb") : stdin;
        if (!file)
            return 9;
        for (int byte; (byte = getc(file)) != EOF;)
            putchar(byte);
        fclose(file);
    }
    work(strtol(variable("ROUNDS", "100"), NULL, 10));
    after_work();
    FILE *made = getenv("MAKE") ? fopen("made.txt", "w") : NULL;
    if (made)
        fclose(made);
    if (!strcmp(variable("END", ""), "crash"))
        __builtin_trap();
    return (int)strtol(variable("END", "0"), NULL, 10);
}
