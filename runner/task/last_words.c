#include "runner/task/last_words.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAIL_BYTES = 1 << 16 };

/* As gem5, Python, assert and C++'s terminate begin them, and our own scripts, after which gem5 may still warn. */
static bool names_a_cause(const char *line)
{
    static const char *const marks[] = {"fatal: ", "panic: ", "Error: ", "Assertion ", "what(): "};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(line, marks[i]))
            return true;
    return !strncmp(line, "run.py: ", strlen("run.py: ")) || !strncmp(line, "Microflow: ", strlen("Microflow: "));
}

struct last_words last_words_of(int descriptor)
{
    struct stat status;
    char *tail = xcalloc(TAIL_BYTES + 1, 1), *rest = tail;
    ssize_t bytes =
        fstat(descriptor, &status) ? 0 : pread(descriptor, tail, TAIL_BYTES, max_i64(status.st_size - TAIL_BYTES, 0));
    for (ssize_t i = 0; i < bytes; i++)
        if (tail[i] != '\n' && ((unsigned char)tail[i] < ' ' || tail[i] == 0x7f))
            tail[i] = ' ';
    const char *last = "", *cause = NULL;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " ");
        last = *line ? line : last;
        cause = names_a_cause(line) ? line : cause;
    }
    struct last_words words;
    snprintf(words.text, sizeof words.text, "%s", cause ? cause : last);
    free(tail);
    return words;
}
