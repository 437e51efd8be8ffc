/* The generated kernels. Each makes `passes` passes from the symbol body_begin, reaches body_end once, and halts with
 * a checksum in a0. */
#ifndef SIM_WORKLOAD_KERNELS_H
#define SIM_WORKLOAD_KERNELS_H

#include "common/elf.h"

enum { KERNEL_MAX_SIZE = 256, KERNEL_RESULT_REGISTER = 10 };

/* Each is within the limits of its option. */
struct kernel {
    const char *name;
    uint32_t passes; /* training and measured iterations together */
    uint32_t size, seed, distance, branch_spacing;
    const char *pattern;
};

bool kernel_build(const struct kernel *kernel, struct elf_image *image, struct error *err);
/* The checksum, computed in C on the host. It takes time in proportion to the kernel's own. */
uint32_t kernel_expected(const struct kernel *kernel);

#endif
