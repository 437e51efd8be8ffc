/* An x86-64 instruction as Zydis decodes it, with its implicit operands. */
#ifndef SIM_CRACK_X86_DECODE_H
#define SIM_CRACK_X86_DECODE_H

#include "sim/crack/crack.h"
#include "sim/crack/x86_registers.h"
#include <Zydis/Zydis.h>

struct x86_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct decoded decoded;
};

bool x86_read(uint64_t pc, const uint8_t *bytes, size_t byte_count, struct x86_instruction *instruction);
/* An enum x86_register, or 0 for one that orders nothing, such as rip or a segment. The flags are not among them. */
unsigned x86_register_of(ZydisRegister name);

#endif
