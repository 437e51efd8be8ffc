/* Two instructions, 1000 passes of four, and three more: 4005 in all. */
    .globl _start
_start:
    li s0, 1000
    li s1, 0
loop:
    sd s1, -8(sp)
    ld s1, -8(sp)
    addi s0, s0, -1
    bnez s0, loop
done:
    li a0, 0
    li a7, 93
    ecall
unused:
    ebreak
