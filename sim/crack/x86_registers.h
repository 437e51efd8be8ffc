/* The registers that x86's micro-ops read and write. A name stands for all widths: al, ah, ax, eax and rax are one. */
#ifndef SIM_CRACK_X86_REGISTERS_H
#define SIM_CRACK_X86_REGISTERS_H

#include <stdint.h>

enum { X86_TEMPORARIES = 32 };

enum x86_register {
    X86_RAX = 1, /* the sixteen, in the order of their encodings */
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSP,
    X86_RBP,
    X86_RSI,
    X86_RDI,
    X86_R8,
    X86_CARRY = X86_RAX + 16,
    X86_FLAGS, /* SF, PF, AF, ZF and OF */
    X86_INTEGER_TEMPORARY,
    /* From here on they are in the floating-point file. */
    X86_VECTOR = X86_INTEGER_TEMPORARY + X86_TEMPORARIES,
    X86_MMX = X86_VECTOR + 32,
    X86_MASK = X86_MMX + 8,
    X86_X87_TOP = X86_MASK + 8,
    X86_X87_REST, /* st1 to st7: the bytes of an instruction do not say how deep the stack is */
    X86_X87_STATUS,
    X86_VECTOR_TEMPORARY,
    X86_REGISTER_END = X86_VECTOR_TEMPORARY + X86_TEMPORARIES,
};

/* In order of addition, with no register twice. */
struct register_list {
    uint8_t count, at[31];
};

/* Adding 0 does nothing. */
void register_list_add(struct register_list *list, unsigned name);
void register_list_join(struct register_list *list, const struct register_list *more);

static inline struct register_list register_list_of(unsigned name)
{
    return (struct register_list){name != 0, {(uint8_t)name}};
}

#endif
