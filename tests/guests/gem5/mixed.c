/* A little of everything that gem5's listeners must tell apart, without a C library. It exits with 7. */
#include "markers.h"
#include <stdint.h>

#define KERNEL __attribute__((noipa))
#define LABEL(name) ".globl " #name "\n" #name ": "

enum { LINES = 48, ROUNDS = 24, GETPID = 172, EXIT = 93 };

static struct line {
    _Alignas(64) uint64_t word;
} chain[LINES], spread[LINES], written[LINES];
static uint64_t cell, counter;

static long system_call(long number, long argument)
{
    register long a0 __asm__("a0") = argument, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a7) : "memory");
    return a0;
}

/* Each address depends on the zero that the load before it read. */
KERNEL uint64_t chase(void)
{
    uint64_t zero = 0;
    for (int i = 0; i < LINES; i++)
        __asm__ volatile(LABEL(chased) "ld %0, 0(%1)" : "=r"(zero) : "r"(&chain[i] + zero) : "memory");
    return zero;
}

KERNEL uint64_t gather(void)
{
    uint64_t sum = 0, value;
    for (int i = 0; i < LINES; i++) {
        __asm__ volatile(LABEL(gathered) "ld %0, 0(%1)" : "=r"(value) : "r"(&spread[i]) : "memory");
        sum += value;
    }
    return sum;
}

KERNEL void scatter(void)
{
    for (int i = 0; i < LINES; i++)
        __asm__ volatile(LABEL(scattered) "sd zero, 0(%0)" ::"r"(&written[i]) : "memory");
}

KERNEL uint64_t toss(uint64_t bits)
{
    uint64_t heads = 0;
    for (int i = 0; i < ROUNDS; i++, bits >>= 1)
        __asm__ volatile(LABEL(tossed) "beqz %1, 1f\n addi %0, %0, 1\n1:" : "+r"(heads) : "r"(bits & 1));
    return heads;
}

/* The store's data is late, so the load passes it at first, and is then made to wait for it. */
KERNEL uint64_t forward(uint64_t x, uint64_t one)
{
    for (int i = 0; i < ROUNDS; i++)
        __asm__ volatile("divu %0, %0, %2\n" LABEL(stored) "sd %0, 0(%1)\n" LABEL(forwarded) "ld %0, 0(%1)"
                         : "+r"(x)
                         : "r"(&cell), "r"(one)
                         : "memory");
    return x;
}

KERNEL uint64_t overlap(uint64_t x)
{
    for (int i = 0; i < ROUNDS; i++)
        __asm__ volatile(LABEL(narrow) "sb %0, 0(%1)\n" LABEL(wide) "ld %0, 0(%1)" : "+r"(x) : "r"(&cell) : "memory");
    return x;
}

/* gem5 makes three micro-ops of this: a fence, the access, and a fence. */
KERNEL void count(void)
{
    __asm__ volatile(LABEL(counted) "amoadd.d.aqrl zero, %1, (%0)" ::"r"(&counter), "r"(1) : "memory");
}

void start(void)
{
    uint64_t x = toss(0x9e3779b97f4a7c15);
#ifdef MARKED
    work_begin();
#endif
    x += chase() + gather();
    scatter();
    x = overlap(forward(x + toss(0xc2b2ae3d27d4eb4f), 1));
    count();
    system_call(GETPID, (long)x);
#ifdef MARKED
    work_end();
#endif
    toss(0x165667b19e3779f9);
    system_call(EXIT, 7);
}
