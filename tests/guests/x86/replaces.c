/* Puts different code at one address: two plug-ins, which its arguments name, and then two pieces of code that it makes
 * itself. A third piece stays as it is. It prints the addresses of the plug-ins' functions and of its page. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef int function(void);

__attribute__((noinline)) void roi_begin(void)
{
    __asm__ volatile("");
}

static void run_plugin(const char *path, const char *name)
{
    void *plugin = dlopen(path, RTLD_NOW);
    function *work = (function *)dlsym(plugin, name);
    printf("%p %d\n", (void *)work, work());
    dlclose(plugin);
}

static int run_code(unsigned char *place, const unsigned char *code, size_t bytes)
{
    memcpy(place, code, bytes);
    return ((function *)place)();
}

int main(int count, char **words)
{
    static const unsigned char one[] = {0xb8, 1, 0, 0, 0, 0xc3};      /* mov eax, 1; ret */
    static const unsigned char zero[] = {0x31, 0xc0, 0x90, 0xc3};     /* xor eax, eax; nop; ret */
    static const unsigned char counts[] = {0xb8, 9,    0,    0,    0, /* mov eax, 9 */
                                           0xff, 0xc8, 0x75, 0xfc,    /* 1: dec eax; jnz 1b */
                                           0xc3};
    unsigned char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (count != 3 || page == MAP_FAILED)
        return 1;
    roi_begin();
    run_plugin(words[1], "first_work");
    run_plugin(words[2], "second_work");
    int sum = run_code(page, one, sizeof one);
    sum += run_code(page, zero, sizeof zero);
    sum += run_code(page + 64, counts, sizeof counts);
    printf("%p %d\n", (void *)page, sum);
    return 0;
}
