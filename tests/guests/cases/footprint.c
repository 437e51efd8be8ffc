/* 512 KiB of straight-line code in a loop: the instruction cache cannot hold it. */
#include "case.h"

KERNEL uint64_t sprawl(uint64_t x)
{
    __asm__ volatile(".option push\n.option norvc\n.rept 32768\n"
                     "addi t0, %0, 1\n addi t1, %0, 2\n addi t2, %0, 3\n addi t3, %0, 4\n"
                     ".endr\n.option pop" ::"r"(x)
                     : "t0", "t1", "t2", "t3");
    return x + 1;
}

int main(void)
{
    uint64_t x = sprawl(0);
    roi_begin();
    for (int i = 0; i < 12; i++)
        x = sprawl(x);
    return finish(x);
}
