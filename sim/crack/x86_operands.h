/* What an x86 instruction reads and writes, as a renamer sees it.
 *
 * A write merges if it keeps some of the register's old value, which is then among the reads. The stack engine follows
 * the changes that push, pop, call and ret make to rsp, so those are neither reads nor writes. */
#ifndef SIM_CRACK_X86_OPERANDS_H
#define SIM_CRACK_X86_OPERANDS_H

#include "sim/crack/x86_rules.h"

struct memory_operand {
    struct register_list address;
    uint8_t bytes; /* 1 to 64 */
};

struct x86_operands {
    struct register_list reads, writes;
    /* Flags that merge, where the other results need not wait for their old values. They are not in those lists. */
    struct register_list late_flags;
    struct memory_operand loads[2], store;
    unsigned load_count;
    bool stores, merges;
    bool vector; /* some register is in the floating-point file */
};

void x86_operands_of(const struct x86_instruction *instruction, struct x86_rule rule, struct x86_operands *operands);

#endif
