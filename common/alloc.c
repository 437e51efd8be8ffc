#include "common/alloc.h"
#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static struct {
    void (*handler)(void *context);
    void *context;
    void (*last_resort)(void);
} on_failure;

void alloc_set_handler(void (*handler)(void *context), void *context)
{
    on_failure.handler = handler;
    on_failure.context = context;
}

void alloc_set_last_resort(void (*last_resort)(void))
{
    on_failure.last_resort = last_resort;
}

void alloc_fail(void)
{
    if (on_failure.handler)
        on_failure.handler(on_failure.context);
    if (on_failure.last_resort)
        on_failure.last_resort();
    assert(!"out of memory");
    abort();
}

/* Not through malloc, which would learn from the block to keep later ones. */
void alloc_require(size_t bytes)
{
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        alloc_fail();
    munmap(block, bytes);
}

void alloc_check_errno(void)
{
    if (errno == ENOMEM)
        alloc_fail();
}

static void *checked(void *block)
{
    if (!block)
        alloc_fail();
    return block;
}

void *xmalloc(size_t bytes)
{
    return checked(malloc(bytes ? bytes : 1));
}

void *xcalloc(size_t count, size_t bytes)
{
    return checked(calloc(count ? count : 1, bytes ? bytes : 1));
}

void *xrealloc(void *block, size_t bytes)
{
    return checked(realloc(block, bytes ? bytes : 1));
}

void *xaligned(size_t bytes)
{
    enum { LINE = 64 };
    void *block = aligned_alloc(LINE, (bytes / LINE + 1) * LINE);
    if (!block)
        alloc_fail();
    return memset(block, 0, bytes);
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xformat(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *array_grow(void *array, size_t *capacity, size_t count, size_t element_bytes)
{
    size_t old = array ? *capacity : 0, grown = old * 2 > count ? old * 2 : count + 8;
    char *block = checked(reallocarray(array, grown, element_bytes));
    memset(block + old * element_bytes, 0, (grown - old) * element_bytes);
    *capacity = grown;
    return block;
}
