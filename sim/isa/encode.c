#include "sim/isa/encoding.h"

static uint32_t immediate_bits(uint32_t fields, uint32_t imm)
{
    if (fields & (FIELD_IMM_I | FIELD_SHAMT5 | FIELD_SHAMT6 | FIELD_FENCE))
        return imm << 20;
    if (fields & FIELD_IMM_S)
        return bit_move(imm, 11, 5, 25) | bit_move(imm, 4, 0, 7);
    if (fields & FIELD_IMM_B)
        return bit_move(imm, 12, 12, 31) | bit_move(imm, 10, 5, 25) | bit_move(imm, 4, 1, 8) | bit_move(imm, 11, 11, 7);
    if (fields & FIELD_IMM_J)
        return bit_move(imm, 20, 20, 31) | bit_move(imm, 10, 1, 21) | bit_move(imm, 11, 11, 20) |
               bit_move(imm, 19, 12, 12);
    return fields & FIELD_IMM_U ? imm : 0;
}

uint32_t insn_encode(enum op op, uint32_t rd, uint32_t rs1, uint32_t rs2, uint32_t imm)
{
    const struct encoding *encoding = &encodings[op];
    uint32_t operands = rd << 7 | rs1 << 15 | rs2 << 20 | immediate_bits(encoding->fields, imm);
    return encoding->bits | (operands & ~encoding->mask);
}
