/* Independent additions in a small loop: nothing is wrong, and the diagnosis must say so. */
#include "case.h"

KERNEL uint64_t spin(uint64_t x)
{
    for (int i = 0; i < 10000; i++)
        __asm__ volatile(".rept 60\n addi t0, %0, 1\n addi t1, %0, 2\n addi t2, %0, 3\n addi t3, %0, 4\n.endr" ::"r"(x)
                         : "t0", "t1", "t2", "t3");
    return x;
}

int main(void)
{
    roi_begin();
    return finish(spin(1));
}
