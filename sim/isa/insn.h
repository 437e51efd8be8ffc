/* A decoded instruction, and the pure functions that give it meaning. */
#ifndef SIM_ISA_INSN_H
#define SIM_ISA_INSN_H

#include "common/vocabulary.h"
#include <stdbool.h>
#include <stdint.h>

enum isa {
    ISA_RV32I,  /* no CSRs and no compressed instructions */
    ISA_RV64GC, /* with Zba, Zbb, Zbs and Zicond */
};

/* Registers 0 to 31 are x0 to x31, and 32 to 63 are f0 to f31. An unused field is 0. */
enum { REGISTER_F0 = 32, REGISTER_COUNT = 64 };

/* Illegal encodings and failed fetches decode as UNIT_SYSTEM, and trap when a hart steps on them. So do ECALL, EBREAK,
 * CSR accesses and FENCE.I. FENCE is an ALU operation without effect, since there is one hart. */
struct insn {
    int32_t imm;
    uint16_t op;
    uint8_t rd, rs1, rs2, rs3;
    uint8_t length;       /* bytes: 2 or 4 */
    uint8_t unit;         /* enum unit */
    uint8_t control;      /* enum control; a direct branch or jump goes to pc + imm */
    uint8_t access_bytes; /* of a load, store or atomic; a store's data is the low bytes of rs2 */
    uint8_t rounding;     /* the rm field */
};

struct insn_result {
    uint64_t value; /* for rd; for a load or store, the address */
    uint64_t next_pc;
    uint8_t fflags; /* raised by this instruction */
    bool taken;
    bool illegal; /* the dynamic rounding mode is invalid */
};

void insn_decode(struct insn *insn, uint32_t bits, enum isa isa);
/* Any instruction but UNIT_SYSTEM and UNIT_ATOMIC, on any operand values: the wrong path calls this too. */
void insn_compute(const struct insn *insn, enum isa isa, uint64_t pc, uint64_t rs1, uint64_t rs2, uint64_t rs3,
                  unsigned frm, struct insn_result *result);
/* What a load writes to rd, given its bytes zero-extended. */
uint64_t insn_load_value(const struct insn *insn, enum isa isa, uint64_t bytes);
void insn_disassemble(const struct insn *insn, uint64_t pc, char *text, size_t capacity);

#endif
