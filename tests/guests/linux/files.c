/* Carries out pairs of words: cat FILE, overwrite FILE, create FILE, move FILE (to "moved") and spin COUNT. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int cat(const char *name)
{
    FILE *file = strcmp(name, "-") ? fopen(name, "r") : stdin;
    for (int c; file && (c = getc(file)) != EOF;)
        putchar(c);
    return !file || fflush(stdout);
}

static int put(const char *name, const char *mode)
{
    FILE *file = fopen(name, mode);
    return !file || putc('X', file) == EOF || fclose(file);
}

static int spin(long count)
{
    for (volatile long i = 0; i < count; i++)
        continue;
    return 0;
}

int main(int count, char **words)
{
    int failed = 0;
    for (int i = 1; i + 1 < count; i += 2) {
        const char *verb = words[i], *name = words[i + 1];
        failed |= !strcmp(verb, "cat")         ? cat(name)
                  : !strcmp(verb, "overwrite") ? put(name, "r+")
                  : !strcmp(verb, "create")    ? put(name, "w")
                  : !strcmp(verb, "move")      ? rename(name, "moved")
                                               : spin(atol(name));
    }
    return failed != 0;
}
