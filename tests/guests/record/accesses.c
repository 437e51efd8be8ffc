/* Accesses of every size and kind to one global. Then it reads a line that it wrote before the window, and one on a
 * page that nothing has touched. */
#include "../cases/case.h"

_Alignas(4096) char area[3 * 4096];

KERNEL static void access_all(char *at)
{
    __asm__ volatile("lb t0, 1(%0)\n sh t0, 2(%0)\n lw t0, 4(%0)\n sd t0, 8(%0)\n flw ft0, 16(%0)\n fsd ft0, 24(%0)\n"
                     "ld t0, 61(%0)\n amoadd.w t0, t0, (%0)\n lbu t0, 0(%1)\n lbu t0, 0(%2)" ::"r"(at),
                     "r"(at + 4096), "r"(at + 8192)
                     : "t0", "ft0", "memory");
}

int main(void)
{
    area[4096] = 1;
    roi_begin();
    access_all(area);
    roi_end();
    return 0;
}
