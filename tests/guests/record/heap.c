/* Allocates in every way, before and inside the window, and reports each block that the window should see:
 * "NAME ADDRESS BYTES RETURN_ADDRESS", the last being where the function that called the allocator returns to. */
#define _GNU_SOURCE
#include "../cases/case.h"
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, CHURN = 3000 };

static struct {
    const char *name;
    void *address, *caller;
    size_t bytes;
} notes[32];
static int note_count;

#define NOTE(name, call, bytes) note(name, call, bytes, __builtin_return_address(0))

KERNEL static char *note(const char *name, void *address, size_t bytes, void *caller)
{
    notes[note_count].name = name;
    notes[note_count].address = address;
    notes[note_count].bytes = bytes;
    notes[note_count++].caller = caller;
    return address;
}

static void *map_pages(int count)
{
    return mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static char *early, *growing, *moving, *pages, *remapped;
static void *volatile churn[CHURN];

KERNEL static void before(void)
{
    for (int i = 0; i < CHURN; i++)
        churn[i] = malloc(24 + i % 7 * 40);
    for (int i = 0; i < CHURN; i++)
        free(churn[i * 7 % CHURN]);
    void *aligned = NULL;
    if (posix_memalign(&aligned, 256, 300))
        exit(1);
    NOTE("posix_memalign", aligned, 300);
    early = NOTE("early", malloc(100), 100);
    moving = NOTE("moving", malloc(5000), 5000);
    NOTE("calloc", calloc(30, 200), 6000);
    NOTE("aligned_alloc", aligned_alloc(64, 640), 640);
    NOTE("large", malloc(1 << 20), 1 << 20);
    pages = NOTE("pages", mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4 * PAGE);
    munmap(map_pages(2), 2 * PAGE);
    remapped = NOTE("remapped", map_pages(1), PAGE);
    growing = NOTE("growing", malloc(7000), 7000);
    __asm__ volatile("" ::: "memory");
}

KERNEL static void touch(volatile char *block)
{
    __asm__ volatile(LABEL(touch_site) "sb zero, 0(%0)" ::"r"(block) : "memory");
}

KERNEL static void inside(void)
{
    touch(early);
    free(early);
    for (int i = 0; i < 2; i++) {
        char *brief = NOTE(i ? "second" : "first", malloc(72), 72);
        touch(brief);
        free(brief);
    }
    touch(NOTE("shrunk", realloc(growing, 6500), 6500));
    touch(NOTE("moved", realloc(moving, 90000), 90000));
    churn[0] = malloc((size_t)1 << 50);
    touch(pages + PAGE);
    munmap(pages + PAGE, PAGE);
    touch(NOTE("larger", mremap(remapped, PAGE, 64 * PAGE, MREMAP_MAYMOVE), 64 * PAGE));
    touch(NOTE("sbrk", sbrk(512), 512));
    sbrk(-512);
    __asm__ volatile("" ::: "memory");
}

int main(void)
{
    before();
    roi_begin();
    inside();
    roi_end();
    churn[0] = malloc(12345);
    for (int i = 0; i < note_count; i++)
        printf("%s %p %zu %p\n", notes[i].name, notes[i].address, notes[i].bytes, notes[i].caller);
    return 0;
}
