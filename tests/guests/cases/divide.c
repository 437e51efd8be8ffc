/* A loop-carried chain through the integer divider. */
#include "case.h"

KERNEL uint64_t divide(uint64_t x, uint64_t by)
{
    for (int i = 0; i < 150000; i++) {
        __asm__ volatile(LABEL(culprit) "divu %0, %0, %1" : "+r"(x) : "r"(by));
        x ^= 0xf00dfeedfacecafe;
    }
    return x;
}

int main(void)
{
    roi_begin();
    return finish(divide(0x123456789abcdef, 7));
}
