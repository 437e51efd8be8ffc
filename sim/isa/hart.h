/* The plain interpreter. One hart is the oracle; a core may keep another as its committed state. */
#ifndef SIM_ISA_HART_H
#define SIM_ISA_HART_H

#include "sim/isa/space.h"

enum trap {
    TRAP_NONE,
    TRAP_ECALL,
    TRAP_EBREAK,
    TRAP_ILLEGAL,
    TRAP_FETCH_MISALIGNED, /* raised by the jump */
    TRAP_FETCH_FAULT,
    TRAP_LOAD_MISALIGNED,
    TRAP_LOAD_FAULT,
    TRAP_STORE_MISALIGNED,
    TRAP_STORE_FAULT,
};

/* Plain data apart from `space`: a copy with a cloned space is an independent hart. */
struct hart {
    uint64_t registers[REGISTER_COUNT]; /* RV32 values are kept sign-extended; pc and addresses, zero-extended */
    uint64_t pc;
    uint64_t retired;     /* drives the cycle, time and instret CSRs */
    uint64_t reservation; /* of the last LR: its address plus 1; 0 for none */
    uint8_t fflags, frm;
    enum isa isa;
    struct space *space;
};

/* What one step did, for a core to compare itself with. */
struct step {
    uint64_t value;       /* written to rd; 0 when rd is 0 */
    uint64_t address;     /* of a memory access; with a trap, the address at fault */
    uint64_t store_value; /* zero-extended from store_bytes */
    uint8_t rd, store_bytes;
};

/* A trap, ECALL included, leaves the hart as it was. */
enum trap hart_step(struct hart *hart, struct step *step);
/* Retires what it can do fast, which may be nothing, and leaves the next instruction to hart_step: one that is rare,
 * may trap or is at one of the space's stops, or any when `retired` comes near `until`, which it never reaches. */
void hart_run(struct hart *hart, uint64_t until);

/* A word for machines, such as "load-misaligned". */
const char *trap_name(enum trap trap);
/* Words for people about the trap that the hart is stopped at, such as "load from unmapped address 0x8". */
void trap_describe(const struct hart *hart, enum trap trap, const struct step *step, char *text, size_t capacity);

#endif
