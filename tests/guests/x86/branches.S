/* Each kind of branch, also with operands that could make ChampSim take it for another kind. */
    .intel_syntax noprefix
    .globl _start
_start:
    mov r15d, 100
    .type turn, @function
turn:
    call leaf
    lea rax, [rip + leaf]
    call rax
    call [rip + to_leaf]
    push rax
    call [rsp]
    jmp [rip + to_next]
next:
    lea rax, [rip + 1f]
    mov [rsp], rax
    jmp [rsp]
1:  pop rax
    jmp 2f
    ud2
2:  mov ecx, 2
3:  loop 3b
    lock inc qword ptr [rip + counter]
    dec r15d
    jnz turn
    .type done, @function
done:
    mov eax, 60
    xor edi, edi
    syscall
    .size done, . - done
    .size turn, done - turn

leaf:
    ret

    .data
to_leaf:
    .quad leaf
to_next:
    .quad next
counter:
    .quad 0

    .section .note.GNU-stack, "", @progbits
