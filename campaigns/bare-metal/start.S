/* Start-up code for C on the bare-metal cores. Memory starts as zeros, so .bss needs no clearing. */
    .section .text.start, "ax"
    .globl _start
    .type _start, @function
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    la sp, __stack_top
    la tp, __tls_base
    la s0, __init_array_start
    la s1, __init_array_end
    .option pop
1:  beq s0, s1, 2f
    lw t1, 0(s0)
    addi s0, s0, 4
    jalr t1
    j 1b
2:  li a0, 0
    addi sp, sp, -16
    mv a1, sp /* argv: just its null */
    call main
    j _exit
    .size _start, . - _start

/* The verdict is 2 * status + 1: 1 passes, and 3 is the failure of `return 1`. */
    .globl _exit
    .type _exit, @function
_exit:
    slli t0, a0, 1
    bnez t0, 1f
    snez t0, a0 /* the shift must not turn INT_MIN into success */
    slli t0, t0, 1
1:  ori t0, t0, 1
    la t1, tohost
    sw t0, 0(t1)
    ebreak
    .size _exit, . - _exit

/* A failed assertion has nowhere to print, so it only fails, with the status that a shell gives to SIGABRT. */
    .weak abort, __assert_func
    .type abort, @function
abort:
__assert_func:
    li a0, 134
    j _exit
    .size abort, . - abort
