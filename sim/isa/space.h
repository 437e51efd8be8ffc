/* A guest's address space: its memory, and its instructions decoded once. */
#ifndef SIM_ISA_SPACE_H
#define SIM_ISA_SPACE_H

#include "sim/isa/insn.h"

struct space;

/* An independent copy, with its own decoded instructions. */
struct space *space_clone(const struct space *space);
void space_destroy(struct space *space);

/* Never null, for any pc. Valid until the hart next steps on a UNIT_SYSTEM instruction. */
const struct insn *space_fetch(struct space *space, uint64_t pc);
/* 1 to 8 bytes, little-endian. False, with no effect, where the access would trap. */
bool space_load(struct space *space, uint64_t address, unsigned bytes, uint64_t *value);
bool space_store(struct space *space, uint64_t address, unsigned bytes, uint64_t value);
/* False when the data differ, with the lowest such address. */
bool space_equal(const struct space *a, const struct space *b, uint64_t *address);

#endif
