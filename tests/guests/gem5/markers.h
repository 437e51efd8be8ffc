/* gem5's markers on RISC-V: opcode 0x7b, with the operation in the top seven bits and its arguments in a0 and a1. */
#ifndef MARKERS_H
#define MARKERS_H

#define GEM5_OPERATION(number) \
    __asm__ volatile("li a0, 0\n li a1, 0\n .4byte 0x7b | " #number " << 25" ::: "a0", "a1", "memory")

static inline void work_begin(void)
{
    GEM5_OPERATION(0x5a);
}

static inline void work_end(void)
{
    GEM5_OPERATION(0x5b);
}

#endif
