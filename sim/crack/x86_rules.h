/* How each x86 instruction is cracked, beyond what its operands say. */
#ifndef SIM_CRACK_X86_RULES_H
#define SIM_CRACK_X86_RULES_H

#include "sim/crack/x86_decode.h"

enum x86_form {
    FORM_UNLISTED,
    FORM_PLAIN, /* its loads, then its operation, then its store */
    FORM_MOVE,  /* the same, but a load or a store of a whole register needs no operation */
    FORM_NOTHING,
    FORM_HINT, /* it computes an address, which a recording lacks */
    FORM_LOCKED,
    FORM_EXCHANGE,
    FORM_WIDE_MULTIPLY,
    FORM_CALL,
    FORM_ENTER,
    FORM_LEAVE,
    FORM_STRING,
    FORM_GATHER,
    FORM_ZERO_VECTORS,
    FORM_STATE, /* it saves or restores many registers */
    FORM_COUNT
};

enum x86_trait {
    ZERO_IDIOM = 1 << 0, /* of a register with itself, the result is a constant */
    KEEPS_OLD = 1 << 1,  /* it may leave its destination as it was */
    BIT_STRING = 1 << 2, /* a register's bit number can reach beyond the memory operand */
    X87_PUSHES = 1 << 3,
    X87_POPS = 1 << 4,
    X87_READS_STATUS = 1 << 5,
    WIDENS = 1 << 6, /* with a 256-bit destination, it crosses lanes */
};

/* The operation is a chain: one micro-op on `unit`, and then `then_count` on `then`. */
struct x86_rule {
    uint8_t form, unit, traits, then, then_count;
};

struct x86_rule x86_rule_of(const struct x86_instruction *instruction);

#endif
