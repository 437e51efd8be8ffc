#include "sim/isa/fp.h"

struct float_result insn_compute_float(const struct insn *insn, uint64_t a, uint64_t b, uint64_t c, unsigned frm,
                                       unsigned fflags)
{
    struct fp_env state = {.flags = fflags}, *env = &state;
    uint64_t value = 0;
    if (!fp_select_rounding(env, insn->rounding, frm))
        return (struct float_result){.fflags = (uint8_t)fflags, .illegal = true};
    switch (insn->op) {
#define FLOAT_CASE(constant, mnemonic, bits, format, isas, unit, meaning) \
    case OP_##constant:                                                   \
        value = (meaning);                                                \
        break;
        FLOAT_INSNS(FLOAT_CASE)
    default:
        break;
    }
    return (struct float_result){.value = value, .fflags = (uint8_t)env->flags};
}
