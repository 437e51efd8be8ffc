// Opens the window at the bottom of a recursion, after a longjmp and an exception have left deeper ones. It reports the
// return addresses of the calls that are open there, a local's address, and a vector's block.
#include "../cases/case.h"
#include <csetjmp>
#include <vector>

enum Exit { RETURN, JUMP, THROW };

static std::jmp_buf landing;
static std::vector<long> numbers;
static void *returns[8], *local;

KERNEL static void fill()
{
    numbers.resize(123);
    __asm__ volatile("" ::: "memory");
}

KERNEL static void descend(int levels, Exit exit);
static void (*volatile again)(int, Exit) = descend;

KERNEL static void descend(int levels, Exit exit)
{
    if (exit == RETURN && levels < 8)
        returns[levels] = __builtin_return_address(0);
    if (levels % 2)
        again(levels - 1, exit);
    else if (levels)
        descend(levels - 1, exit);
    else if (exit == JUMP)
        std::longjmp(landing, 1);
    else if (exit == THROW)
        throw 1;
    else
        local = __builtin_frame_address(0), roi_begin(), roi_end();
    __asm__ volatile("" ::: "memory");
}

int main(int count, char **words)
{
    int levels = count > 1 ? atoi(words[1]) : 5;
    fill();
    if (!setjmp(landing))
        descend(9, JUMP);
    try {
        descend(11, THROW);
    } catch (int) {
    }
    descend(levels, RETURN);
    printf("%p %p %p", __builtin_return_address(0), local, (void *)numbers.data());
    for (int i = levels < 8 ? levels : 7; i >= 0; i--)
        printf(" %p", returns[i]);
    printf("\n");
}
