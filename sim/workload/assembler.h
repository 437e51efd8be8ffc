/* A small RV32I assembler, so that the built-in workloads need no cross-compiler. */
#ifndef SIM_WORKLOAD_ASSEMBLER_H
#define SIM_WORKLOAD_ASSEMBLER_H

#include "common/elf.h"

enum { ASSEMBLER_DATA_ADDRESS = 0x20000 };

/* Makes an executable whose code starts at address 0. Statements end at a newline or a semicolon, and follow the GNU
 * assembler: all of RV32I, and nop, li, la, mv, j, call (one JAL), ret, beqz and bnez. An operand is a number, a label,
 * or `.+N`. A label that starts with a dot makes no symbol. The directives are `.word`, `.function NAME` (a label that
 * starts a function) and `.data` (the rest goes to ASSEMBLER_DATA_ADDRESS). */
bool assemble(struct elf_image *image, const char *source, struct error *err);

#endif
