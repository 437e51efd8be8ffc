/* A program without a C library, whose every count follows from its text. test_recorded_tables.py adds them up. */
#define ROUNDS 500
#define COPIED 4096
#define STRIDE 4160

    .text
    .globl _start
    .type _start, @function
_start:
    call update
    call flip
    call copy
    mov $60, %eax
    xor %edi, %edi
    syscall
    .size _start, . - _start

/* The loop's header has several micro-ops, and misses. */
    .type update, @function
update:
    lea cells(%rip), %rdi
    mov $ROUNDS, %ecx
update_header:
    addq %rcx, (%rdi)
update_long:
    movabs $0x1122334455667788, %rax
update_call:
    call leaf
    add $STRIDE, %rdi
    dec %ecx
    jnz update_header
    ret
    .size update, . - update

    .type leaf, @function
leaf:
    push %rbx
    pop %rbx
    ret
    .size leaf, . - leaf

/* A branch on a random bit. Both ways are two instructions long. */
    .type flip, @function
flip:
    mov $ROUNDS, %ecx
    mov $1, %eax
    movabs $6364136223846793005, %rdx
1:  imul %rdx, %rax
    inc %rax
    test %rax, %rax
flip_branch:
    js 2f
    addq $1, cells(%rip)
    jmp 3f
2:  subq $1, cells(%rip)
    nop
3:  dec %ecx
    jnz 1b
    ret
    .size flip, . - flip

    .type copy, @function
copy:
    lea cells(%rip), %rsi
    lea COPIED(%rsi), %rdi
    mov $COPIED, %ecx
copy_string:
    rep movsb
    ret
    .size copy, . - copy

    .bss
    .balign 64
    .type cells, @object
cells:
    .skip ROUNDS * STRIDE
    .size cells, . - cells

    .section .note.GNU-stack, "", @progbits
