/* The program of tests/stored/recording-v1. It has no C library. It gets 800 bytes from a malloc of its own, stores 100
 * words in them, frees them and exits with 0. Each comment gives the positions of a line's runs. */
    .globl _start, malloc, free, fill
    .type _start, @function
_start:
    mov $800, %edi              /* 0 */
    call malloc                 /* 1 */
    mov %rax, %rdi              /* 4 */
    call fill                   /* 5 */
    call free                   /* 408 */
    mov $60, %eax               /* 410 */
    xor %edi, %edi              /* 411 */
    syscall                     /* 412 */
    .size _start, . - _start

    .type malloc, @function
malloc:
    lea arena(%rip), %rax       /* 2 */
    ret                         /* 3 */
    .size malloc, . - malloc

    .type free, @function
free:
    ret                         /* 409 */
    .size free, . - free

    .type fill, @function
fill:
    xor %ecx, %ecx              /* 6 */
1:  mov %rcx, (%rdi,%rcx,8)     /* 7, 11, ... 403 */
    inc %ecx
    cmp $100, %ecx
    jne 1b
    ret                         /* 407 */
    .size fill, . - fill

    .lcomm arena, 800
    .section .note.GNU-stack, "", @progbits
