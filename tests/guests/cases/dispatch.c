/* An indirect jump to one of eight targets, chosen at random. The targets fall through, since
 * more taken branches would make the front end the largest bucket. */
#include "case.h"

KERNEL uint64_t dispatch(uint64_t state)
{
    uint64_t sum = 0;
    for (int i = 0; i < 5000; i++) {
        uint64_t bits = next_random(&state);
        for (int left = 12; left; left--, bits >>= 3) {
            __asm__ volatile(
                ".option push\n.option norvc\n lla t1, 1f\n add t1, t1, %1\n" LABEL(
                    culprit) "jr t1\n"
                             "1:\n.irp n,1,2,3,4,5,6,7,8\n addi %0, %0, \\n\n addi t1, zero, \\n\n.endr\n.option pop"
                : "+r"(sum)
                : "r"((bits & 7) * 8)
                : "t1");
        }
    }
    return sum;
}

int main(void)
{
    roi_begin();
    return finish(dispatch(2463534242));
}
