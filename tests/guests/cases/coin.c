/* A branch on random bits, beside a far more frequent branch that is always predicted. */
#include "case.h"

KERNEL uint64_t toss(uint64_t state)
{
    uint64_t heads = 0;
    for (int i = 0; i < 2000; i++) {
        uint64_t bits = next_random(&state);
        for (int left = 32; left; left--, bits >>= 1) {
            __asm__ volatile(".rept 3\n beqz %1, 2f\n2:\n.endr\n" LABEL(culprit) "beqz %2, 1f\n addi %0, %0, 1\n1:"
                             : "+r"(heads)
                             : "r"(left), "r"(bits & 1));
        }
    }
    return heads;
}

int main(void)
{
    roi_begin();
    return finish(toss(88172645463325252));
}
