#include "sim/workload/programs.h"
#include <assert.h>

#define MAIN ".function main\n"
/* Follows each trap, and must leave no mark on a register or on memory. */
#define NOT_REACHED "sw a0, 256(zero); li a0, -1; ebreak\n"
#define SIXTEEN_WORDS "words: .word 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16\n"
#define FOUR_TIMES(text) text text text text
#define SUM_WORDS(count)                                                                        \
    MAIN "la a1, words; li a2, " count "; li a0, 0\n"                                           \
         "loop: lw t0, 0(a1); add a0, a0, t0; addi a1, a1, 4; addi a2, a2, -1; bnez a2, loop\n" \
         "sw a0, 0(a1); ebreak\n"

/* clang-format off */
static const struct fixed_program programs[FIXED_PROGRAM_COUNT] = {
    {"array sum", TRAP_EBREAK, SUM_WORDS("5") ".data; words: .word 7, -3, 250, 1000, -54"},
    {"ALU", TRAP_EBREAK, MAIN
     "li t0, -20; li t1, 35\n"
     "add a0, t0, t1; sub a1, t0, t1; and a2, t0, t1; or a3, t0, t1; xor a4, t0, t1\n"
     "sll a5, t0, t1; srl a6, t0, t1; sra a7, t0, t1; slt s2, t0, t1; sltu s3, t0, t1\n"
     "addi s4, t0, -2048; andi s5, t0, 0x7f; ori s6, t1, -256; xori s7, t0, -1\n"
     "slti s8, t1, -1; sltiu s9, t1, -1; slli s10, t1, 31; srli s11, t0, 28; srai t3, t0, 1\n"
     "addi zero, t1, 1; add t4, zero, t1; ebreak"},
    {"signed and unsigned memory", TRAP_EBREAK, MAIN
     "la s1, buffer; li t0, 0x80f17fe2; sw t0, 0(s1)\n"
     "lb a0, 0(s1); lbu a1, 0(s1); lb a2, 1(s1); lb a3, 3(s1); lh a4, 0(s1); lh a5, 2(s1); lhu a6, 2(s1)\n"
     "sb t0, 5(s1); sh t0, 6(s1); lw a7, 4(s1); ebreak\n"
     ".data; buffer: .word 0, 0x11223344"},
    {"branches", TRAP_EBREAK, MAIN
     /* Each branch that falls through sets its own bit: in a0 if it should have been taken, else in a1. */
     "li t0, -1; li t1, 1\n"
     "beq t0, t0, .+8; ori a0, a0, 1; beq t0, t1, .+8; ori a1, a1, 1\n"
     "bne t0, t1, .+8; ori a0, a0, 2; bne t1, t1, .+8; ori a1, a1, 2\n"
     "blt t0, t1, .+8; ori a0, a0, 4; blt t1, t0, .+8; ori a1, a1, 4\n"
     "bge t1, t0, .+8; ori a0, a0, 8; bge t0, t1, .+8; ori a1, a1, 8\n"
     "bltu t1, t0, .+8; ori a0, a0, 16; bltu t0, t1, .+8; ori a1, a1, 16\n"
     "bgeu t0, t1, .+8; ori a0, a0, 32; bgeu t1, t0, .+8; ori a1, a1, 32\n"
     "ebreak"},
    {"call and return", TRAP_EBREAK, MAIN
     "li a0, 5; call triple; mv a1, ra; la t1, triple; jalr ra, 1(t1); ebreak\n"
     ".function triple; slli t0, a0, 1; add a0, a0, t0; ret"},
    {"upper immediates and FENCE", TRAP_EBREAK, MAIN
     "lui a0, 0xfedcb; auipc a1, 0; auipc a2, 0x80000; sw a0, 256(zero); fence; lw a3, 256(zero); ebreak"},
    {"Fibonacci", TRAP_EBREAK, MAIN
     "li a0, 0; li a1, 1; li a2, 12; la s1, numbers\n"
     "loop: add t0, a0, a1; mv a0, a1; mv a1, t0; sw a0, 0(s1); addi s1, s1, 4; addi a2, a2, -1; bnez a2, loop\n"
     "ebreak; .data; numbers: .word 0"},
    {"byte copy", TRAP_EBREAK, MAIN
     "la a1, from; addi a2, a1, 9; li a3, 7\n"
     "loop: lbu t0, 0(a1); sb t0, 0(a2); addi a1, a1, 1; addi a2, a2, 1; addi a3, a3, -1; bnez a3, loop\n"
     "ebreak; .data; from: .word 0x84838281, 0x88878685, -1, -1, -1"},
    {"illegal instruction", TRAP_ILLEGAL, MAIN "li a0, 9; .word 0xffffffff\n" NOT_REACHED},
    {"ECALL", TRAP_ECALL, MAIN "li a0, 10; ecall\n" NOT_REACHED},
    {"misaligned load", TRAP_LOAD_MISALIGNED, MAIN "li a0, 11; li t0, 258; lw a0, 0(t0)\n" NOT_REACHED},
    {"misaligned store", TRAP_STORE_MISALIGNED, MAIN "li a0, 12; li t0, 256; sh a0, 1(t0)\n" NOT_REACHED},
    {"out-of-range load", TRAP_LOAD_FAULT, MAIN "li a0, 13; li t0, 0x40000; lw a0, 0(t0)\n" NOT_REACHED},
    {"out-of-range store", TRAP_STORE_FAULT, MAIN "li a0, 14; li t0, 0x40000; sw a0, 256(t0)\n" NOT_REACHED},
    {"misaligned jump", TRAP_FETCH_MISALIGNED, MAIN "li a0, 15; li t0, 14; jalr ra, 0(t0)\n" NOT_REACHED},
    {"fetch fault", TRAP_FETCH_FAULT, MAIN "li a0, 16; li t0, 0x40000; jalr ra, 0(t0)\n" NOT_REACHED},
    {"independent ALU", TRAP_EBREAK, MAIN
     FOUR_TIMES("addi a0, a0, 1; addi a1, a1, 2; addi a2, a2, 3; addi a3, a3, 4\n") "ebreak"},
    {"dependent ALU", TRAP_EBREAK, MAIN FOUR_TIMES(FOUR_TIMES("addi a0, a0, 1\n")) "ebreak"},
    {"load-use", TRAP_EBREAK, MAIN
     "la s1, word\n" FOUR_TIMES("lw t0, 0(s1); add a0, a0, t0; lw t1, 0(s1); add a0, a0, t1\n")
     "ebreak; .data; word: .word 5"},
    {"counted loop", TRAP_EBREAK, MAIN
     "li a1, 16; li a0, 0\n"
     "loop: addi a0, a0, 1; addi a1, a1, -1; bne a1, zero, loop\n"
     "done: ebreak"},
    {"16-word sum", TRAP_EBREAK, SUM_WORDS("16") ".data\n" SIXTEEN_WORDS},
    {"word copy", TRAP_EBREAK, MAIN
     "la a1, words; addi a2, a1, 64\n"
     "loop: lw t0, 0(a1); sw t0, 64(a1); addi a1, a1, 4; bne a1, a2, loop\n"
     "ebreak; .data\n" SIXTEEN_WORDS},
};
/* clang-format on */

const struct fixed_program *fixed_program(unsigned number)
{
    assert(number >= 1 && number <= FIXED_PROGRAM_COUNT);
    return &programs[number - 1];
}
