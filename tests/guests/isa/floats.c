/* Prints a hash of the results and flags of each rounding operation, in each mode, on operands at the formats' edges.
 * The argument is the number of trials for each. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state = 1;

static uint64_t next(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

/* Runs of equal bits make ties, carries and exact results likely. */
static uint64_t pattern(int bits)
{
    uint64_t r = next(), ones = ~UINT64_C(0) >> (64 - bits), high = ones << (r >> 8) % bits,
             low = ones >> (r >> 16) % bits;
    const uint64_t choices[] = {0, ones, high, low, high ^ low, next(), next() & high, ~high + 1};
    return choices[r >> 61] & ones;
}

static uint64_t operand(int exponent_bits, int fraction_bits)
{
    if (!exponent_bits)
        return pattern(64);
    int top = (1 << exponent_bits) - 1, one = top / 2;
    const int centres[] = {0,
                           0,
                           top,
                           one,
                           one,
                           one,
                           one / 2,
                           one + one / 2,
                           fraction_bits,
                           one - fraction_bits,
                           one + fraction_bits,
                           one + 31,
                           one + 63,
                           one - 127,
                           one - 149,
                           one + 127};
    uint64_t r = next(), exponent = (uint64_t)(centres[r >> 60] + (int)(r >> 20 & 3) - 1) & (uint64_t)top;
    uint64_t bits = ((r >> 40 & 1) << exponent_bits | exponent) << fraction_bits | pattern(fraction_bits);
    return exponent_bits == 8 && r % 61 ? bits | ~UINT64_C(0) << 32 : bits;
}

#define FORMAT_s 8, 23
#define FORMAT_d 11, 52
#define FORMAT_x 0, 0
#define TO_FLOAT(text) text "; fmv.x.d %0, ft0"

/* With the inexact flag already set, the simulator takes another path, so both are tried. Every fourth addend all but
 * cancels the product. */
#define TRY(name, format, cancel, code)                                                                        \
    for (uint64_t mode = 0; mode < 5; mode++) {                                                                \
        uint64_t hash = 0, result, flags;                                                                      \
        for (long i = 0; i < trials; i++) {                                                                    \
            uint64_t a = operand(FORMAT_##format), b = operand(FORMAT_##format), c = operand(FORMAT_##format); \
            __asm__ volatile("fmv.d.x ft1, %2; fmv.d.x ft2, %3; fmv.d.x ft3, %4; bnez %6, 1f;" cancel          \
                             "; 1: fscsr %5;" code "; frflags %1"                                              \
                             : "=&r"(result), "=&r"(flags)                                                     \
                             : "r"(a), "r"(b), "r"(c), "r"(mode << 5 | (i >> 2 & 1)), "r"(i % 4)               \
                             : "ft0", "ft1", "ft2", "ft3");                                                    \
            hash = ((hash ^ hash >> 31) + result) * 0x9e3779b97f4a7c15U + flags;                               \
        }                                                                                                      \
        printf("%s %d %lx\n", name, (int)mode, hash);                                                          \
    }

#define FUSED(op, p) TRY(op "." #p, p, "fmul." #p " ft3, ft1, ft2, rtz", TO_FLOAT(op "." #p " ft0, ft1, ft2, ft3"))
#define BINARY(op, p) TRY(op "." #p, p, "", TO_FLOAT(op "." #p " ft0, ft1, ft2"))
#define COMPARE(op, p) TRY(op "." #p, p, "fneg." #p " ft2, ft1", op "." #p " %0, ft1, ft2")
#define CONVERT(p, integer)                                               \
    TRY("fcvt." integer "." #p, p, "", "fcvt." integer "." #p " %0, ft1") \
    TRY("fcvt." #p "." integer, x, "", TO_FLOAT("fcvt." #p "." integer " ft0, %2"))
/* clang-format off */
#define ALL(p, other) \
    FUSED("fmadd", p) FUSED("fmsub", p) FUSED("fnmadd", p) FUSED("fnmsub", p) \
    BINARY("fadd", p) BINARY("fsub", p) BINARY("fmul", p) BINARY("fdiv", p) BINARY("fmin", p) BINARY("fmax", p) \
    COMPARE("feq", p) COMPARE("flt", p) COMPARE("fle", p) \
    CONVERT(p, "w") CONVERT(p, "wu") CONVERT(p, "l") CONVERT(p, "lu") \
    TRY("fsqrt." #p, p, "", TO_FLOAT("fsqrt." #p " ft0, ft1")) \
    TRY("fcvt." #other "." #p, p, "", TO_FLOAT("fcvt." #other "." #p " ft0, ft1"))
/* clang-format on */

int main(int argc, char **argv)
{
    long trials = argc > 1 ? atol(argv[1]) : 1;
    ALL(s, d);
    ALL(d, s);
    return 0;
}
