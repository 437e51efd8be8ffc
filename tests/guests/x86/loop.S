/* TURNS turns of BODY, which may use the memory at rbx and rsi, and any register but r15. */
    .intel_syntax noprefix
    .globl _start
    .type _start, @function
_start:
    lea rbx, [rip + cells]
    lea rsi, [rbx + 4096]
    mov ecx, 1
    mov r15d, TURNS
turn:
    BODY
    dec r15d
    jnz turn
done:
    mov eax, 60
    xor edi, edi
    syscall
    .size _start, . - _start

    .bss
    .balign 64
cells:
    .skip 8192

    .section .note.GNU-stack, "", @progbits
