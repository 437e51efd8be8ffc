/* What a log's disassembly says about an instruction. */
#ifndef COMPILER_IMPORT_OPERANDS_H
#define COMPILER_IMPORT_OPERANDS_H

#include "sim/isa/registers.h"
#include <stdint.h>

enum { OPERAND_SOURCES = 3 };

/* Registers are numbered as in sim/isa/registers.h, and 0 is none. */
struct operands {
    int16_t unit, control; /* -1 where the text does not say */
    uint8_t destination, sources[OPERAND_SOURCES];
};

/* Understands RISC-V as objdump, gem5 and RSD print it, and the loads, stores and branches of Arm and of gem5's x86. */
struct operands operands_parse(const char *disassembly);

#endif
