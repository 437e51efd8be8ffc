/* A program whose instructions can be counted by hand. Each comment gives a line's instructions, loads and stores, and
 * the totals are 5,066, 1,025 and 1,013. With FAULT it ends in the middle of a block instead, after 5,065. */
    .globl _start, window_begin, window_end
    .type _start, @function
    .type window_begin, @function
    .type window_end, @function
_start:
    lea buffer(%rip), %rbx          /* 1 */
    mov $1000, %ecx                 /* 1 */
window_begin:
    mov (%rbx,%rcx,8), %rax         /* 1000, 1000 loads */
    add %rcx, %rax                  /* 1000 */
    mov %rax, (%rbx,%rcx,8)         /* 1000, 1000 stores */
    dec %ecx                        /* 1000 */
    jnz window_begin                /* 1000 */
    .size window_begin, . - window_begin
window_end:
    mov 8(%rbx), %rax               /* 1, a load whose value is never used */
    xor %eax, %eax                  /* 1 */

    mov %rbx, %rsi                  /* 1 */
    lea 4096(%rbx), %rdi            /* 1 */
    mov $10, %ecx                   /* 1 */
    rep movsb                       /* 10 rounds and the test that ends them, 10 loads, 10 stores */
    rep stosb                       /* 1, since the count is 0 */

    jrcxz 1f                        /* 1: a taken jump in the middle of a translation */
    ud2
1:  mov $12, %ecx                   /* 1 */
    jrcxz 2f                        /* 1: one that is not taken */
2:  add 16(%rbx), %rdx              /* 12, 12 loads */
    nop                             /* 12 */
    loop 2b                         /* 12 */

    lock addq $1, 24(%rbx)          /* 1, a load and a store */
    call function                   /* 1, a store; and 1, a load */
    movaps %xmm0, 32(%rbx)          /* 1, a store */
    mov $60, %eax                   /* 1 */
    mov $7, %edi                    /* 1 */
    nop                             /* 1 */
#ifdef FAULT
    FAULT
    nop
#endif
    syscall                         /* 1 */
    .size window_end, . - window_end

    .type function, @function
function:
    ret
    .size function, . - function

    .bss
    .balign 4096
buffer:
    .skip 16384
    .section .note.GNU-stack, "", @progbits
